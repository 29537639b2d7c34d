#pragma once

#include <fmt/format.h>

#include <string>

#include "tests/support/pipeline_test.h"

namespace headrace::test {

inline Chain python(const std::string& script, const std::string& settings = "") {
  return {.stages = {"type: python\nscript: |\n" + indented(script, 2) + settings}};
}

// `body` runs for each `record`, whose value is `v`, and then the record is written.
inline Chain for_each(const std::string& body, const std::string& settings = "") {
  return python(
      "for record in records:\n  v = record.value\n" + indented(body, 2) + "  output.write(record)",
      settings);
}

class PythonTest : public PipelineTest {
 protected:
  PythonTest() { put("a", "{\"n\":1}\n{\"n\":0}\n{\"n\":2}\n{\"n\":0}\n{\"n\":3}\n"); }
  std::string seen() const { return fmt::to_string(fmt::join(output("n"), " ")); }
};

}  // namespace headrace::test
