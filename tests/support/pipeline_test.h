#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tests/support/child_process.h"
#include "tests/support/files.h"

namespace headrace {
class FileSystem;
}

namespace headrace::test {

using Strings = std::vector<std::string>;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

struct RunWith {
  std::size_t threads = 1;
  std::size_t chunk_bytes = 0;  // 0 for the default.
  bool checkpoint_each_chunk = false;
  bool fresh = false;
  FileSystem* files = nullptr;
};

struct Ran {
  // Such as "3 read, 2 written, 1 errors, 0 dropped".
  std::string counts() const;
  std::string outcome() const { return summary.at("outcome"); }
  std::string reason() const { return summary.value("reason", ""); }

  nlohmann::ordered_json summary;  // What `run --json` prints.
  std::string log;
};

// Runs a pipeline in this process, as if it were `folder`/pipeline.yaml. Throws if it is invalid.
Ran run_yaml(const std::string& yaml, const fs::path& folder, const RunWith& with = {});
// Each as "LINE:COLUMN: message | hint".
Strings problems_in(const std::string& yaml);
// One of the files in pipelines/.
std::string example_pipeline(const std::string& name);

// The YAML of a pipeline that takes records from `in` through a row of stages to `out`. Each part
// is a stage's settings, one to a line and not indented. The stages are `source`, then `s1`, `s2`
// and so on, then `sink`.
struct Chain {
  std::string source = "format: json";
  Strings stages = {};
  std::string sink = "path: out";
  std::string rest = "errors: {type: local_fs, path: errors}\nmax_errors: 100%";

  std::string yaml() const;
};

std::string indented(std::string_view text, std::size_t spaces);
// The JSON Lines in the published files of `folder`.
std::vector<nlohmann::ordered_json> published_json(const fs::path& folder);
// One field of each of those lines; a string is given without its quotes.
Strings published_field(const fs::path& folder, const std::string& name);

// A folder with an empty `in`, and shorthands for pipelines that run there.
class PipelineTest : public ::testing::Test {
 protected:
  PipelineTest() { fs::create_directory(folder / "in"); }

  void put(const fs::path& name, std::string_view text) { write_text(folder / "in" / name, text); }
  Ran run(const Chain& chain, const RunWith& with = {}) {
    return run_yaml(chain.yaml(), folder.path(), with);
  }
  // As pipeline.yaml, for the real program.
  void save(const std::string& yaml) { write_text(folder / "pipeline.yaml", yaml); }
  Exit headrace(Strings arguments) { return run_headrace(std::move(arguments), folder.path()); }
  ChildProcess start(Strings arguments) {
    arguments.insert(arguments.begin(), HEADRACE_BINARY);
    return {std::move(arguments), folder.path()};
  }

  Strings output() const { return lines_of(published_text(folder / "out")); }
  Strings output(const std::string& field) const { return published_field(folder / "out", field); }
  Strings errors(const std::string& field) const {
    return published_field(folder / "errors", field);
  }

  TempFolder folder;
};

}  // namespace headrace::test
