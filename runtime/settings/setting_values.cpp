// How each kind of setting is read from its text.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "expr/normal_path.h"
#include "record/scalar.h"
#include "record/text.h"
#include "record/trim.h"
#include "runtime/settings/settings.h"

namespace headrace {
namespace {

std::string text_of(const Expression& constant) {
  Batch batch;
  Evaluation evaluation(batch);
  return std::string(constant.evaluate_text(evaluation));
}

}  // namespace

std::optional<Expression> Settings::compile(const Item& item, bool has_record, bool has_time) {
  if (item.node == nullptr) return std::nullopt;
  if (!item.node->items.empty()) {
    report(item, fmt::format("expected one value in '{}', not a list or map", declared_.back().key),
           "Put it in quotes if it starts with [ or {, or holds ': '.");
    return std::nullopt;
  }
  context_.scope.has_record = has_record;
  context_.scope.has_time = has_time;
  context_.scope.has_field = has_record && declared_.back().visits_fields;
  // A block scalar's last line end would turn a lone expression into text.
  std::string_view source = item.node->text;
  if (source.ends_with("}\n") && source.starts_with("${")) source.remove_suffix(1);
  try {
    return Expression::compile(source, context_.scope);
  } catch (const SyntaxError& error) {
    report(item, error);
    return std::nullopt;
  }
}

std::optional<std::string> Settings::constant_text(const Item& item) {
  const std::optional<Expression> compiled = compile(item, false);
  return compiled ? std::optional(text_of(*compiled)) : std::nullopt;
}

std::string Settings::text(Setting setting) {
  return constant_text(declare(std::move(setting), "text")).value_or("");
}

std::vector<std::string> Settings::texts(Setting setting) {
  std::vector<std::string> result;
  for (const Item& item : items_of(declare(std::move(setting), "texts"), Node::List)) {
    result.push_back(constant_text(item).value_or(""));
  }
  return result;
}

bool Settings::flag(Setting setting) {
  const Item item = declare(std::move(setting), "flag");
  const std::string word = text::fold(constant_text(item).value_or("false"));
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word != "false" && word != "no" && word != "off") {
    report(item, fmt::format("'{}' is true or false, not '{}'", declared_.back().key, word));
  }
  return false;
}

std::int64_t Settings::number(const Item& item, const std::map<std::string, double>& units,
                              std::string_view example) {
  const Setting& setting = declared_.back();
  const std::optional<std::string> written = constant_text(item);
  if (!written) return setting.min;
  const std::size_t split = std::min(written->find_first_not_of("+-.0123456789"), written->size());
  const std::optional<double> amount = parse_double(written->substr(0, split));
  const auto unit = units.find(text::fold(written->substr(split)));
  const bool scaled = amount && unit != units.end();
  const double value = !scaled ? 0 : *amount * unit->second;
  if (!scaled || (unit->second == 1 && value != std::floor(value))) {
    report(item, fmt::format("'{}' is {}, not '{}'", setting.key, example, *written));
  } else if (const bool low = value < static_cast<double>(setting.min);
             low || value > std::min(static_cast<double>(setting.max), 1e15)) {
    const std::string_view unit_name = setting.kind == "duration" ? " ms" : "";
    report(item,
           fmt::format("'{}' is {}; the {} allowed is {}{}", setting.key, *written,
                       low ? "least" : "most",
                       low ? setting.min : std::min<std::int64_t>(setting.max, 1e15), unit_name));
  } else {
    return std::llround(value);
  }
  return setting.min;
}

std::int64_t Settings::integer(Setting setting) {
  return number(declare(std::move(setting), "integer"), {{"", 1}}, "a whole number");
}

std::vector<std::int64_t> Settings::integers(Setting setting) {
  std::vector<std::int64_t> result;
  for (const Item& item : items_of(declare(std::move(setting), "integers"), Node::List)) {
    result.push_back(number(item, {{"", 1}}, "a list of whole numbers"));
  }
  return result;
}

std::int64_t Settings::size(Setting setting) {
  return number(declare(std::move(setting), "size"),
                {{"", 1},
                 {"b", 1},
                 {"kb", 1e3},
                 {"mb", 1e6},
                 {"gb", 1e9},
                 {"kib", 1 << 10},
                 {"mib", 1 << 20},
                 {"gib", 1 << 30}},
                "a size such as 500 KB or 64 MB");
}

std::chrono::milliseconds Settings::duration(Setting setting) {
  setting.max = std::min<std::int64_t>(setting.max, 100LL * 365 * 86'400'000);
  return std::chrono::milliseconds(number(
      declare(std::move(setting), "duration"),
      {{"", 1e3}, {"ms", 1}, {"s", 1e3}, {"m", 6e4}, {"min", 6e4}, {"h", 3.6e6}, {"d", 8.64e7}},
      "a time such as 250ms, 5s, 10m, 2h or 30d"));
}

Threshold Settings::threshold(Setting setting) {
  const Item item = declare(std::move(setting), "threshold");
  const std::optional<std::string> written = constant_text(item);
  if (!written) return {};
  const bool is_percentage = written->ends_with('%');
  const double amount =
      parse_double(text::trimmed(written->substr(0, written->size() - (is_percentage ? 1 : 0))))
          .value_or(-1);
  if (amount < 0 || (is_percentage ? amount > 100 : amount != std::floor(amount))) {
    report(item, fmt::format("'{}' is a count such as 10, or a share such as 5%, not '{}'",
                             declared_.back().key, *written));
  }
  return {amount, is_percentage};
}

std::size_t Settings::choice_index(Setting setting) {
  const Item item = declare(std::move(setting), "choice");
  const std::optional<std::string> word = constant_text(item);
  if (!word) return 0;
  const Setting& declared = declared_.back();
  const auto found = std::ranges::find(declared.choices, text::fold(*word));
  if (found == declared.choices.end()) {
    report(item,
           fmt::format("'{}' is one of {}; not '{}'", declared.key,
                       fmt::join(declared.choices, ", "), *word),
           text::suggest(*word, declared.choices));
    return 0;
  }
  chosen_[declared.key] = *found;
  return found - declared.choices.begin();
}

absl::TimeZone Settings::time_zone(Setting setting) {
  const Item item = declare(std::move(setting), "text");
  const std::string name = constant_text(item).value_or("UTC");
  absl::TimeZone zone;
  if (!absl::LoadTimeZone(name, &zone)) {
    report(item, fmt::format("unknown time zone '{}'", name), "Use a name such as Europe/Zurich.");
  }
  return zone;
}

std::filesystem::path Settings::resolve(const Item& item, const std::string& path) const {
  const std::string_view source = item.node->text;
  const bool from_command_line =
      source.starts_with("${") &&
      context_.overridden.contains(text::trimmed(source.substr(2, source.find('}') - 2)));
  const auto base = from_command_line ? std::filesystem::current_path() : context_.scope.folder;
  return normal_path(base / path);
}

std::filesystem::path Settings::folder(Setting setting) {
  const Item item = declare(std::move(setting), "folder");
  const std::optional<std::string> path = constant_text(item);
  return path ? resolve(item, *path) : std::filesystem::path();
}

FolderTemplate Settings::folder_template(Setting setting) {
  const Item item = declare(std::move(setting), "folder_template");
  const std::optional<Expression> compiled = compile(item, true, true);
  if (!compiled) return {};
  FolderTemplate result;
  std::string fixed;
  for (const Expression& part : compiled->parts()) {
    if (result.parts.empty() && part.constant() != nullptr) {
      fixed += text_of(part);
    } else {
      result.parts.push_back(part);
    }
  }
  const std::size_t split = result.parts.empty() ? fixed.size() : fixed.rfind('/') + 1;
  result.root = resolve(item, fixed.substr(0, split));
  result.lead = fixed.substr(split);
  return result;
}

std::optional<FieldPath> Settings::path_in_value(const Item& item) {
  try {
    if (const auto path = constant_text(item)) return FieldPath::parse(*path);
  } catch (const SyntaxError& error) {
    report(item, error);
  }
  return std::nullopt;
}

std::optional<FieldPath> Settings::path_in_key(const Item& item) {
  try {
    if (item.node != nullptr) return FieldPath::parse(item.node->key);
  } catch (const SyntaxError& error) {
    const Node key{.offset = item.node->key_offset};
    report({&key, item.path}, error.what(), error.hint);
  }
  return std::nullopt;
}

FieldPath Settings::field(Setting setting) {
  return path_in_value(declare(std::move(setting), "field")).value_or(FieldPath());
}

std::vector<FieldPath> Settings::fields(Setting setting) {
  std::vector<FieldPath> result;
  for (const Item& item : items_of(declare(std::move(setting), "fields"), Node::List)) {
    if (auto path = path_in_value(item)) result.push_back(std::move(*path));
  }
  return result;
}

std::optional<Regex> Settings::regex(Setting setting) {
  const Item item = declare(std::move(setting), "regex");
  try {
    if (const auto pattern = constant_text(item)) return Regex(*pattern);
  } catch (const SyntaxError& error) {
    report(item, error);
  }
  return std::nullopt;
}

Expression Settings::expression(Setting setting) {
  return compile(declare(std::move(setting), "expression"), true).value_or(Expression());
}

Expression Settings::compile_condition(const Item& item) {
  const std::optional<Expression> compiled = compile(item, true);
  if (!compiled) return {};
  // Any other text would count as false for every record, without a word.
  const std::string written = text::fold(item.node->text);
  const bool is_lone = written.starts_with("${") && compiled->parts().size() == 1;
  if (!is_lone && written != "true" && written != "false") {
    report(item, "a condition is one ${...} expression, with nothing around it",
           "For example: ${record.amount > 100 && record.country == 'CH'}");
  }
  return *compiled;
}

Expression Settings::condition(Setting setting) {
  return compile_condition(declare(std::move(setting), "condition"));
}

std::vector<Expression> Settings::conditions(Setting setting) {
  std::vector<Expression> result;
  for (const Item& item : items_of(declare(std::move(setting), "conditions"), Node::List)) {
    result.push_back(compile_condition(item));
  }
  return result;
}

std::vector<std::pair<std::string, Expression>> Settings::named_conditions(Setting setting) {
  std::vector<std::pair<std::string, Expression>> result;
  for (const Item& item : items_of(declare(std::move(setting), "named_conditions"), Node::Map)) {
    result.emplace_back(item.node->key, compile_condition(item));
  }
  return result;
}

std::vector<std::pair<std::string, std::string>> Settings::named_texts(Setting setting) {
  std::vector<std::pair<std::string, std::string>> result;
  for (const Item& item : items_of(declare(std::move(setting), "named_texts"), Node::Map))
    result.emplace_back(item.node->key, constant_text(item).value_or(""));
  return result;
}

std::filesystem::path Settings::path_in(std::string_view key, const std::string& path) const {
  return given(key) ? resolve({node_->find(key)}, path) : std::filesystem::path(path);
}

std::vector<std::pair<std::string, Expression>> Settings::named_expressions(Setting setting) {
  std::vector<std::pair<std::string, Expression>> result;
  for (const Item& item : items_of(declare(std::move(setting), "named_expressions"), Node::Map)) {
    result.emplace_back(item.node->key, compile(item, true).value_or(Expression()));
  }
  return result;
}

std::vector<std::pair<FieldPath, Expression>> Settings::field_expressions(Setting setting) {
  std::vector<std::pair<FieldPath, Expression>> result;
  for (const Item& item : items_of(declare(std::move(setting), "field_expressions"), Node::Map)) {
    const Expression value = compile(item, true).value_or(Expression());
    if (auto path = path_in_key(item)) result.emplace_back(std::move(*path), value);
  }
  return result;
}

std::string Settings::script(Setting setting) {
  const Item item = declare(std::move(setting), "script");
  if (item.node == nullptr) return {};
  if (item.node->kind != Node::Scalar) {
    report(item, "a script is text", "Start it with `|`, and indent its lines below.");
    return {};
  }
  return item.node->text;
}

}  // namespace headrace
