#include "runtime/pipeline/schema.h"

#include <fmt/format.h>

#include "runtime/stage/catalogue.h"
#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

constexpr const char* kChecker = R"(
import json, pathlib, sys, jsonschema, yaml
schema = json.load(open(sys.argv[1]))
jsonschema.Draft7Validator.check_schema(schema)
for file in sorted(pathlib.Path().glob("*.yaml")):
    if not jsonschema.Draft7Validator(schema).is_valid(yaml.safe_load(file.read_text())):
        print(file.stem)
)";

class SchemaTest : public PipelineTest {
 protected:
  void add(const std::string& name, const std::string& yaml) {
    write_text(folder / (name + ".yaml"), yaml);
  }
  // By another implementation of JSON Schema.
  Strings refused() {
    write_text(folder / "schema.json", dump(pipeline_schema()));
    ChildProcess python({"/usr/bin/python3", "-c", kChecker, "schema.json"}, folder.path());
    EXPECT_EQ(python.wait(), 0) << python.err();
    return lines_of(python.out());
  }
};

TEST_F(SchemaTest, TheCopyInTheDocsIsUpToDate) {
  EXPECT_TRUE(read_text(HEADRACE_SOURCE_DIR "/docs/pipeline.schema.json") ==
              dump(pipeline_schema(), 1) + '\n')
      << "Run scripts/generate-docs";
}

TEST_F(SchemaTest, ItAcceptsEveryExample) {
  for (const fs::path& file : fs::directory_iterator(HEADRACE_SOURCE_DIR "/pipelines")) {
    if (file.extension() == ".yaml" && !file.stem().has_extension())
      add(file.stem(), read_text(file));
  }
  for (const auto& [name, type] : catalogue()) {
    add(name, fmt::format("version: 1\nstages:\n  s:\n    type: {}\n{}{}", name,
                          indented(type.info.example, 4),
                          type.role == Role::Origin ? "" : "    inputs: [other]\n"));
  }
  EXPECT_THAT(refused(), IsEmpty());
}

TEST_F(SchemaTest, ItRefusesSlips) {
  add("right", Chain{.source = "format: {type: csv, delimiter: ;}\norder: ${order}"}.yaml());
  add("choice", Chain{.source = "format: cvs"}.yaml());
  add("key", Chain{.source = "format: {type: csv, delimeter: ;}"}.yaml());
  add("missing", Chain{.stages = {"type: filter"}}.yaml());
  add("type", Chain{.stages = {"type: fliter"}}.yaml());
  EXPECT_THAT(refused(), ::testing::ElementsAre("choice", "key", "missing", "type"));
}

}  // namespace
}  // namespace headrace::test
