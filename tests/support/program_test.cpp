#include "tests/support/program_test.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

namespace headrace::test {

std::string Route::yaml() const {
  std::string text = "version: 1\nmax_errors: 100%\nstages:\n  source:\n" + indented(source, 4);
  std::string previous = "source";
  const auto add = [&](const std::string& name, const std::string& settings) {
    text += fmt::format("  {}:\n    inputs: [{}]\n{}", name, previous, indented(settings, 4));
    previous = name;
  };
  for (std::size_t index = 0; index < stages.size(); ++index)
    add(fmt::format("s{}", index + 1), stages[index]);
  add("sink", sink);
  return text + indented(more_stages, 2) + "errors:\n" + indented(errors, 2);
}

Strings ids(int first, int end) {
  Strings numbers;
  for (int id = first; id < end; ++id) numbers.push_back(std::to_string(id));
  return numbers;
}

Strings id_records(int first, int end) {
  Strings records = ids(first, end);
  for (std::string& record : records) record = R"({"id":)" + record + '}';
  return records;
}

std::string as_lines(const Strings& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + '\n';
  return text;
}

::testing::AssertionResult same_lines(const Strings& actual, const Strings& expected) {
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  if (got == actual.end() && wanted == expected.end()) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << fmt::format(
             "{} lines for {} expected; at index {} is {} for {}", actual.size(), expected.size(),
             got - actual.begin(), got == actual.end() ? "the end" : *got,
             wanted == expected.end() ? "the end" : *wanted);
}

std::string ProgramTest::finish(const std::string& command, Strings more) {
  more.insert(more.begin(), {command, "pipeline.yaml", "--json"});
  const Exit exit = headrace(std::move(more));
  if (exit.code != 0)
    throw std::runtime_error(fmt::format("{} exited with {}: {}", command, exit.code, exit.err));
  return Ran{nlohmann::ordered_json::parse(exit.out), exit.err}.counts();
}

std::unique_ptr<ChildProcess> ProgramTest::launch(Strings more) {
  more.insert(more.begin(), {HEADRACE_BINARY, "run", "pipeline.yaml", "--json"});
  return std::make_unique<ChildProcess>(std::move(more), folder.path());
}

void ProgramTest::stop(ChildProcess& child) {
  EXPECT_FALSE(child.has_ended()) << child.err();
  child.signal(SIGTERM);
  EXPECT_EQ(child.wait(), 0) << child.err();
}

void ProgramTest::expect_hidden(const std::string& secret, const std::string& printed) const {
  EXPECT_THAT(printed, Not(HasSubstr(secret)));
  for (const fs::path& file : published_files(folder.path())) {
    if (file.filename() == "pipeline.yaml") continue;
    EXPECT_EQ(read_text(file).find(secret), std::string::npos) << file;
  }
}

}  // namespace headrace::test
