#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "cli/loading.h"
#include "cli/terminal.h"
#include "record/text.h"
#include "runtime/cases/report.h"
#include "runtime/log.h"
#include "runtime/pipeline/reference.h"

namespace headrace::cli {
namespace {

using cases::Case;
using cases::Verdict;

std::string read_cases(const std::string& pipeline, const std::string& file) {
  if (!std::filesystem::exists(pipeline))
    throw UsageError(fmt::format("there is no file {}", pipeline));
  if (pipeline.ends_with(".test.yml"))
    throw UsageError("this is a file of cases; name the pipeline beside it");
  if (!std::filesystem::exists(file))
    throw UsageError(fmt::format("{} has no cases; they belong in {}", pipeline, file));
  return read_file(file, Document::kMaxBytes + 1);
}

int refuse(const std::string& file, const std::vector<Diagnostic>& problems, bool as_json) {
  Json listed = Json::array();
  for (const Diagnostic& problem : problems) {
    fmt::print(stderr, "{}:{}:{}: {}\n", file, problem.place.line, problem.place.column,
               printable(problem.message));
    if (!problem.hint.empty()) fmt::print(stderr, "      {}\n", printable(problem.hint));
    listed.push_back(to_json(problem));
  }
  fmt::print(stderr, "{} in {}\n", counted(problems.size(), "problem"), file);
  if (as_json) fmt::print("{}\n", dump({{"valid", false}, {"file", file}, {"problems", listed}}));
  return kWrongUsage;
}

std::span<const Case> chosen(std::span<const Case> all, const std::string& only) {
  if (only.empty()) return all;
  std::vector<std::string> names;
  for (const Case& one : all) {
    if (one.name == only) return {&one, 1};
    names.push_back(one.name);
  }
  throw UsageError(fmt::format("there is no case '{}'. {}", only, text::suggest(only, names)));
}

// Each case has its own, so that no stage remembers an earlier one.
std::optional<Pipeline> load_for(const Case& one, PipelineArguments arguments) {
  for (const auto& [name, value] : one.parameters)
    arguments.parameters.push_back(fmt::format("{}={}", name, value));
  std::optional<Pipeline> loaded = load(arguments);
  if (!loaded && !one.parameters.empty())
    fmt::print(stderr, "That is with the parameters of the case '{}'.\n", printable(one.name));
  return loaded;
}

void print(const std::string& file, const Verdict& verdict) {
  if (verdict.passed()) return fmt::print("ok      {}\n", printable(verdict.name));
  fmt::print("FAILED  {} ({}:{})\n{}", printable(verdict.name), file, verdict.line,
             cases::explain(verdict));
}

void write_junit(const std::filesystem::path& path, const std::string& xml) {
  if (path.has_parent_path()) create_directories(path.parent_path());
  if (!(std::ofstream(path) << xml << std::flush))
    throw std::system_error(errno, std::generic_category(), "cannot write " + path.native());
}

}  // namespace

int test(const PipelineArguments& pipeline, const TestArguments& arguments) {
  const std::string file = cases::case_file_of(pipeline.file);
  const cases::CaseFile suite(read_cases(pipeline.file, file));
  std::vector<Diagnostic> problems = suite.problems();
  if (!problems.empty()) return refuse(file, problems, pipeline.json);

  std::vector<Verdict> verdicts;
  for (const Case& one : chosen(suite.cases(), arguments.only)) {
    std::optional<Pipeline> loaded = load_for(one, pipeline);
    if (!loaded) return kWrongUsage;
    try {
      verdicts.push_back(cases::judge(std::move(*loaded), one, arguments.reveal));
    } catch (const cases::CaseError& error) {
      problems.push_back(suite.describe(error));
      verdicts.push_back({.name = one.name, .line = one.line, .failure = error.what()});
    }
    if (!pipeline.json) print(file, verdicts.back());
  }
  std::fflush(stdout);
  if (!arguments.junit.empty()) write_junit(arguments.junit, cases::report_junit(file, verdicts));
  if (!problems.empty()) return refuse(file, problems, pipeline.json);

  if (pipeline.json) fmt::print("{}\n", dump(cases::report_json(file, verdicts)));
  const auto passed = std::ranges::count_if(verdicts, &Verdict::passed);
  fmt::print(stderr, "{} passed, {} failed\n", passed, std::ssize(verdicts) - passed);
  return passed == std::ssize(verdicts) ? kDone : kFailed;
}

}  // namespace headrace::cli
