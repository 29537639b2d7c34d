#include "cli/loading.h"

#include <fmt/format.h>

#include <sstream>

#include "cli/terminal.h"
#include "daemon/protocol/api_error.h"
#include "expr/secrets.h"
#include "record/text.h"
#include "runtime/log.h"
#include "runtime/pipeline/reference.h"

namespace headrace::cli {
namespace {

// A line may be faulty before any secret in it is known to be one.
bool may_be_quoted(const std::string& line) {
  constexpr std::size_t kLongestLine = 160;
  static const Regex secret(R"((?i).*(passw|pwd|secret|token|key\.pem|:\S*@).*\r?)");
  return line.size() <= kLongestLine && !secret.match_whole(text::make_valid(line)) &&
         hide_secrets(line) == line;
}

void print_problems(const std::string& file, const std::string& source, const Pipeline& pipeline) {
  std::vector<std::string> lines;
  std::istringstream stream(source.starts_with("\xEF\xBB\xBF") ? source.substr(3) : source);
  for (std::string line; std::getline(stream, line);) lines.push_back(std::move(line));
  for (const Diagnostic& problem : pipeline.problems) {
    const auto [line, column] = problem.place;
    fmt::print(stderr, "{}:{}:{}: {}\n", file, line, column, printable(problem.message));
    if (line <= std::ssize(lines) && may_be_quoted(lines[line - 1])) {
      std::string shown = text::make_valid(lines[line - 1]);
      std::ranges::replace_if(shown, [](char c) { return c == '\t' || c == '\r'; }, ' ');
      const std::string_view from =
          std::string_view(shown).substr(text::prefix(shown, column - 1).size());
      const std::size_t width = text::length(from.substr(0, problem.length));
      fmt::print(stderr, "{:>5} | {}\n      | {:{}}{:^>{}}\n", line, printable(shown), "",
                 column - 1, "", std::max<std::size_t>(width, 1));
    }
    if (!problem.hint.empty()) fmt::print(stderr, "      {}\n", printable(problem.hint));
  }
  fmt::print(stderr, "{} in {}\n", counted(pipeline.problems.size(), "problem"), file);
}

}  // namespace

std::map<std::string, std::string> parse_assignments(const std::vector<std::string>& assignments) {
  std::map<std::string, std::string> values;
  for (const std::string& assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos)
      throw UsageError(fmt::format("'{}' is not NAME=VALUE", assignment));
    values[assignment.substr(0, equals)] = assignment.substr(equals + 1);
  }
  return values;
}

LoadOptions load_options(const PipelineArguments& arguments) {
  return {arguments.file, parse_assignments(arguments.parameters), arguments.state};
}

std::optional<Pipeline> load(const PipelineArguments& arguments, bool connect) {
  LoadOptions options = load_options(arguments);
  options.connect = connect;
  std::string source;
  try {
    source = read_file(options.file, Document::kMaxBytes + 1);
  } catch (const std::system_error& error) {
    throw UsageError(error.what());
  }
  Pipeline pipeline = load_pipeline(source, options);
  if (pipeline.problems.empty()) return pipeline;
  print_problems(arguments.file, source, pipeline);
  if (arguments.json) fmt::print("{}\n", dump(validation_json(pipeline)));
  return std::nullopt;
}

int report_exception() {
  try {
    throw;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", printable(hide_secrets(error.what())));
    const auto* refusal = dynamic_cast<const daemon::ApiError*>(&error);
    const bool is_wrong = refusal != nullptr ? refusal->status == daemon::ApiError::BadRequest ||
                                                   refusal->status == daemon::ApiError::NotFound ||
                                                   refusal->status == daemon::ApiError::Invalid
                                             : dynamic_cast<const UsageError*>(&error) != nullptr;
    return is_wrong ? kWrongUsage : kFailed;
  }
}

}  // namespace headrace::cli
