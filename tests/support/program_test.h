#pragma once

#include <memory>

#include "tests/support/pipeline_test.h"

namespace headrace::test {

// Like `Chain`, but with any origin and destination, so those parts give their `type` too.
struct Route {
  std::string source = "type: directory\npath: in\nformat: json\nquiet_period: 0s";
  Strings stages = {};
  std::string sink = "type: local_fs\npath: out";
  std::string errors = "type: local_fs\npath: errors";
  std::string more_stages = {};  // With their names and inputs.

  std::string yaml() const;
};

// The numbers from `first` up to `end`, as text and as records such as {"id":7}.
Strings ids(int first, int end);
Strings id_records(int first, int end);
std::string as_lines(const Strings& lines);

// Long lists are not printed, only the place where they first differ.
::testing::AssertionResult same_lines(const Strings& actual, const Strings& expected);

// Shorthands for running pipeline.yaml with the real program.
class ProgramTest : public PipelineTest {
 protected:
  void save(const Route& route) { PipelineTest::save(route.yaml()); }
  void save_example(const std::string& name) { PipelineTest::save(example_pipeline(name)); }

  // Runs `run` or `replay` to its end, and returns its `Ran::counts`. Throws if it fails.
  std::string finish(const std::string& command = "run", Strings more = {});
  std::unique_ptr<ChildProcess> launch(Strings more = {});
  // Sends SIGTERM, and expects a clean exit.
  static void stop(ChildProcess& child);
  // Expects `secret` neither in what was `printed`, nor in any file that a run wrote.
  void expect_hidden(const std::string& secret, const std::string& printed) const;
};

}  // namespace headrace::test
