#include "importer/migration.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "expr/expression.h"
#include "expr/regex.h"
#include "record/scalar.h"
#include "runtime/log.h"

namespace headrace::importer {
namespace {

bool is_read_from_file(const std::string& value) {
  return matches(R"(\$\{\s*runtime:loadResource(Raw)?\([^{}]*\)\s*\})", value);
}

std::set<std::string> words_in_expressions(const std::string& source) {
  static const Regex word(R"(\w+)");
  std::set<std::string> words;
  for (const Piece& piece : pieces_of(source)) {
    if (!piece.is_expression) continue;
    std::string_view found;
    for (std::size_t at = 0; word.search(piece.text, at, {&found, 1});) {
      words.emplace(found);
      at = found.end() - piece.text.data();
    }
  }
  return words;
}

void collect_words(const Json& value, std::set<std::string>& words) {
  if (value.is_string()) words.merge(words_in_expressions(value));
  if (!value.is_structured()) return;
  for (const Json& item : value) collect_words(item, words);
}

}  // namespace

Json compact(const Json& settings) {
  Json result = Json::object();
  for (const auto& [key, value] : settings.items()) {
    if (!value.empty() && value != "" && value != false) result[key] = value;
  }
  return result;
}

Json amount(const std::string& source) {
  if (const auto number = parse_integer(source)) return *number;
  if (!matches(R"(\$\{([0-9 *+-]|SECONDS|MINUTES|HOURS|KB|MB|GB)+\})", source)) return source;
  try {
    const Expression expression = Expression::compile(source, {});
    const Value* value = expression.constant();
    if (value != nullptr && value->type() == Type::Integer) return value->as_integer();
  } catch (const SyntaxError&) {
    return source;  // Loading the pipeline reports it, with its place.
  }
  return source;
}

Json duration(const Json& seconds) {
  if (!seconds.is_number()) return seconds;
  const auto count = seconds.get<std::int64_t>();
  if (count <= 0) return nullptr;
  if (count % 3600 == 0) return fmt::format("{}h", count / 3600);
  return count % 60 == 0 ? fmt::format("{}m", count / 60) : fmt::format("{}s", count);
}

Migration::Migration(const Pairs& parameters, Imported& result)
    : parameters_(parameters), result_(result) {}

void Migration::report(Strings& list, std::string_view where, std::string_view message) {
  std::string line = printable(fmt::format("{}: {}", where, message));
  if (reported_.insert(line).second) list.push_back(std::move(line));
}

void Migration::note(std::string_view where, std::string_view message) {
  report(result_.notes, where, message);
}

void Migration::lose(std::string_view where, std::string_view message) {
  report(result_.losses, where, message);
}

void Migration::lose_unread(std::string_view where, const Config& config) {
  for (const std::string& setting : config.unread())
    lose(where, fmt::format("the setting {} has no counterpart", setting));
}

std::string Migration::from_environment(std::string_view name) {
  const std::string variable = absl::AsciiStrToUpper(variables_.make(name, "secret"));
  note(variable, "set this environment variable; secrets are not copied from an export");
  return fmt::format("${{env:get('{}')}}", variable);
}

std::string Migration::secret(std::string_view name, const std::string& value) {
  if (is_read_from_file(value)) return value;
  secret_parameters_.merge(words_in_expressions(value));
  const std::vector<Piece> pieces = pieces_of(value);
  if (pieces.size() == 1 && pieces[0].is_expression &&
      std::ranges::contains(parameters_, pieces[0].text, &Pairs::value_type::first)) {
    return value;
  }
  std::string& written = secrets_[{std::string(name), value}];
  if (written.empty()) written = from_environment(name);
  return written;
}

std::string Migration::resolve(const std::string& source) {
  std::string result;
  for (const Piece& piece : pieces_of(source)) {
    const auto found = std::ranges::find(parameters_, piece.text, &Pairs::value_type::first);
    if (!piece.is_expression) {
      result += piece.text;
    } else if (found == parameters_.end()) {
      result += "${" + piece.text + '}';
    } else {
      result += found->second;
      resolved_parameters_.insert(piece.text);
    }
    if (result.size() > Imported::kMaxExportBytes) return source;
  }
  return result;
}

Json Migration::parameters(const Json& rest) {
  std::set<std::string> used;
  collect_words(rest, used);
  Json section = Json::object();
  for (const auto& [name, value] : parameters_) {
    const bool is_secret = !is_read_from_file(value) && (secret_parameters_.contains(name) ||
                                                         names_secret(name) || holds_secret(value));
    if (resolved_parameters_.contains(name) && !used.contains(name)) {
      note("parameters", fmt::format("{} is left out, since its value had to be rewritten", name));
    } else {
      section[name] = is_secret ? from_environment(name) : value;
    }
  }
  return section;
}

}  // namespace headrace::importer
