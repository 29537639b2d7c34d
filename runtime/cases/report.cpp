#include "runtime/cases/report.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>

#include "record/text.h"
#include "runtime/log.h"

namespace headrace::cases {
namespace {

std::string place_of(const Difference& difference) {
  return fmt::format("{}, {}{}{}", difference.stage, difference.item,
                     difference.field.empty() ? "" : ", ", difference.field);
}

// For text that has been made printable. XML also has no way to write U+FFFE and U+FFFF.
std::string escaped(const std::string& words) {
  return absl::StrReplaceAll(words, {{"&", "&amp;"},
                                     {"<", "&lt;"},
                                     {">", "&gt;"},
                                     {"\"", "&quot;"},
                                     {"\xEF\xBF\xBE", "\\ufffe"},
                                     {"\xEF\xBF\xBF", "\\uffff"}});
}

std::string attribute(const std::string& words) {
  return escaped(printable(text::make_valid(words)));
}

}  // namespace

std::string explain(const Verdict& verdict) {
  std::string lines;
  for (const std::string& line : std::vector<std::string>(absl::StrSplit(verdict.failure, '\n'))) {
    if (!line.empty()) lines += fmt::format("  {}\n", printable(line));
  }
  for (const Difference& difference : verdict.differences) {
    lines +=
        fmt::format("  {}\n    expected  {}\n    found     {}\n", printable(place_of(difference)),
                    printable(difference.expected), printable(difference.found));
  }
  if (verdict.more_differences > 0)
    lines += fmt::format("  and {} more\n", verdict.more_differences);
  return lines;
}

Json report_json(const std::string& file, std::span<const Verdict> verdicts) {
  Json cases = Json::array();
  for (const Verdict& verdict : verdicts) {
    Json differences = Json::array();
    for (const auto& [stage, item, field, expected, found] : verdict.differences) {
      differences.push_back({{"stage", stage},
                             {"item", item},
                             {"field", field},
                             {"expected", expected},
                             {"found", found}});
    }
    Json& entry = cases.emplace_back(Json{{"name", verdict.name},
                                          {"line", verdict.line},
                                          {"passed", verdict.passed()},
                                          {"seconds", verdict.seconds},
                                          {"differences", std::move(differences)}});
    if (verdict.more_differences > 0) entry["more_differences"] = verdict.more_differences;
    if (!verdict.failure.empty()) entry["failure"] = verdict.failure;
  }
  const auto passed = std::ranges::count_if(verdicts, &Verdict::passed);
  return {{"file", file},
          {"passed", passed},
          {"failed", std::ssize(verdicts) - passed},
          {"cases", std::move(cases)}};
}

std::string report_junit(const std::string& file, std::span<const Verdict> verdicts) {
  std::string cases;
  std::size_t failures = 0;
  std::size_t errors = 0;
  double seconds = 0;
  for (const Verdict& verdict : verdicts) {
    seconds += verdict.seconds;
    cases += fmt::format(
        R"(    <testcase name="{0}" classname="{1}" file="{1}" line="{2}" time="{3:.3f}")",
        attribute(verdict.name), attribute(file), verdict.line, verdict.seconds);
    if (verdict.passed()) {
      cases += "/>\n";
      continue;
    }
    const bool ran = verdict.failure.empty();
    ++(ran ? failures : errors);
    cases += fmt::format(">\n      <{0} message=\"{1}\">{2}</{0}>\n    </testcase>\n",
                         ran ? "failure" : "error",
                         attribute(ran ? place_of(verdict.differences[0]) : verdict.failure),
                         escaped(explain(verdict)));
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="{}" tests="{}" failures="{}" errors="{}" time="{:.3f}">
{}  </testsuite>
</testsuites>
)",
                     attribute(file), verdicts.size(), failures, errors, seconds, cases);
}

}  // namespace headrace::cases
