#include <fmt/format.h>

#include <atomic>
#include <deque>
#include <ranges>
#include <utility>

#include "runtime/log.h"
#include "runtime/stage/catalogue.h"
#include "stages/processors/type_converter/conversion.h"

namespace headrace::conversion {
namespace {

// The values that were changed in one record, so that one which fails is rejected as it came. That
// is cheaper than a copy of each record.
using Replaced = std::vector<std::pair<Value*, Value>>;

// The path from `from` to `wanted`, if that lies within it.
std::optional<std::string> path_to(const Value& wanted, const Value& from) {
  if (&from == &wanted) return "";
  if (!from.is_container()) return std::nullopt;
  for (const auto& [slot, item] : std::views::enumerate(from.items())) {
    const std::optional<std::string> rest = path_to(wanted, item);
    if (!rest) continue;
    return (from.is_map() ? path_step(from.shape()->names()[slot]) : fmt::format("[{}]", slot)) +
           *rest;
  }
  return std::nullopt;
}

class Field {
 public:
  Field(FieldPath path, Settings& settings)
      : path_(std::move(path)), has_wildcards_(path_.has_wildcards()), conversion_(settings) {}

  // Sets `problem` if a value cannot be converted.
  void convert(Value& root, Memory& memory, Replaced& replaced, std::string& problem) {
    const auto change = [&](Value& value) {
      if (!problem.empty()) return;
      replaced.emplace_back(&value, value);
      convert_value(value, root, memory, problem);
    };
    if (has_wildcards_) {
      path_.change_alike(root, memory, change);
    } else if (Value* found = path_.find_own(root, memory)) {
      change(*found);
    }
  }

  const FieldPath& path() const { return path_; }
  bool was_found() const { return was_found_; }

 private:
  void convert_value(Value& value, const Value& root, Memory& memory, std::string& problem) {
    // Read first, so that threads do not fight over the cache line.
    if (!was_found_) was_found_ = true;
    const std::string_view fault = conversion_.apply(value, memory.arena);
    if (fault.empty()) return;
    const std::string path =
        has_wildcards_ ? path_to(value, root).value_or(path_.text()) : path_.text();
    problem = fmt::format("cannot convert {} to {}: {} {}", path, type_name(conversion_.target()),
                          value.is_text() ? fmt::format("'{}'", value.as_text())
                                          : fmt::format("the {} value", type_name(value.type())),
                          fault);
  }

  FieldPath path_;
  bool has_wildcards_;
  Conversion conversion_;
  std::atomic<bool> was_found_ = false;
};

class TypeConverter final : public Processor {
 public:
  static constexpr StageInfo kInfo{
      .type = "type_converter",
      .summary = "Converts fields between text, numbers, booleans and datetimes, strictly.",
      .example =
          "fields:\n  /quantity: integer\n"
          "  /ordered: {to: datetime, format: dd.MM.yyyy HH:mm, zone: Europe/Zurich}"};

  explicit TypeConverter(Settings& settings) {
    settings.field_groups(
        {.key = "fields",
         .help = "Each field's path, with its new type alone or with further settings."},
        "to",
        [&](FieldPath path, Settings& field) { fields_.emplace_back(std::move(path), field); });
    for (const Field& field : fields_) traits.fields.needs.push_back(field.path());
    traits.fields.others = FieldUse::Others::Kept;
  }

  void open(const Opening& opening) override { name_ = opening.name; }

  void process(Work& work) override {
    std::string problem;
    Replaced replaced;
    for (Record& record : work.records()) {
      replaced.clear();
      for (Field& field : fields_) field.convert(record.root, work.memory(), replaced, problem);
      if (problem.empty()) {
        work.emit(record);
        if (!converted_any_) converted_any_ = true;
      } else {
        for (const auto& [place, value] : std::views::reverse(replaced)) *place = value;
        work.reject(record, "CONVERSION", std::exchange(problem, {}));
      }
    }
  }

  void close() override {
    for (const Field& field : fields_) {
      if (!converted_any_ || field.was_found()) continue;
      log(Level::Warning, name_, fmt::format("no record had the field {}", field.path().text()));
    }
  }

 private:
  std::deque<Field> fields_;
  std::string name_;
  std::atomic<bool> converted_any_ = false;
};

const Registered<TypeConverter> kTypeConverter;

}  // namespace
}  // namespace headrace::conversion
