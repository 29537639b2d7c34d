#pragma once

#include "importer/import.h"
#include "runtime/json.h"
#include "tests/support/pipeline_test.h"

namespace headrace::test {

using ::testing::Contains;
using ::testing::ElementsAre;

// A stage of a made-up export.
struct Exported {
  std::string name;  // Without `com_streamsets_pipeline_stage_`.
  std::string settings = "{}";
  // If neither is given, it takes the first output of the stage before it, and has one output.
  Strings inputs = {};
  Strings outputs = {};
  std::string label = {};  // If not given: s0, s1 and so on. Its event lane is LABEL-events.
};

struct Export {
  std::vector<Exported> stages;
  std::string settings = "{}";
  std::string rules = "{}";
  Exported errors = {"destination_recordstolocalfilesystem_ToErrorLocalFSDTarget",
                     R"({"directory": "errors"})"};

  std::string json() const;
  Imported imported() const { return import_export(json()); }
};

// From the start of its class's name, such as `selector_Selector`.
Exported processor(const std::string& name, std::string settings);
Exported raw_json(const std::string& data);
Exported json_files(const std::string& path = "out", Strings inputs = {});

class ImportTest : public PipelineTest {
 protected:
  // Expects no loss. Returns the lines in `out`.
  Strings run(const Export& exported);
  Strings through(const Exported& stage, const std::string& data) {
    return run({{raw_json(data), stage, json_files()}});
  }
};

}  // namespace headrace::test
