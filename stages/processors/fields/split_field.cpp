#include <fmt/format.h>

#include <array>

#include "record/text.h"
#include "runtime/stage/catalogue.h"
#include "runtime/stage/field_use.h"
#include "runtime/stage/record_changes.h"

namespace headrace {
namespace {

class SplitField final : public Processor {
 public:
  static constexpr StageInfo kInfo{
      .type = "split_field",
      .summary = "Splits a text field into several fields, or a list.",
      .example = "field: /name\nseparator: \", \"\ninto: [/last, /first]"};

  explicit SplitField(Settings& settings) {
    field_ =
        settings.field({.key = "field", .help = "The text. It stays, unless a part goes into it."});
    separator_ = settings.text(
        {.key = "separator", .help = "What stands between the parts.", .fallback = ""});
    pattern_ = settings.regex(
        {.key = "pattern", .help = "Or else a regular expression for that.", .fallback = ""});
    into_ = settings.fields(
        {.key = "into",
         .help = "A field for each part. Without `rest_into`, the last takes all that is left.",
         .fallback = ""});
    const FieldPath rest = settings.field(
        {.key = "rest_into", .help = "A field for the list of all further parts.", .fallback = ""});
    if (settings.given("rest_into")) rest_ = rest;
    pads_ = settings.choice<bool>(
        {.key = "on_too_few",
         .help = "Too few parts, or null, rejects the record or leaves the other fields null.",
         .fallback = "error",
         .choices = {"error", "pad"}});
    if (settings.sound() && separator_.empty() != pattern_.has_value())
      settings.problem("separator", "give either `separator` or `pattern`");
    if (settings.sound() && into_.empty() && !rest_)
      settings.problem("into", "give `into`, `rest_into` or both");
    for (const FieldPath& path : into_) traits.derives.emplace_back(path, std::vector{field_});
    if (rest_) traits.derives.emplace_back(rest, std::vector{field_});
    traits.fields = only_needs({field_});
    for (const auto& derived : traits.derives) traits.fields.adds.push_back(derived.first);
  }

  void process(Work& work) override {
    Evaluation& evaluation = work.evaluation;
    std::vector<Value> parts;
    change_each(work, "SPLIT_FIELD", [&](Record& record) {
      const Value* value = require_field(field_, record, evaluation);
      if (value == nullptr) return;
      parts.clear();
      if (value->is_text()) {
        split(value->as_text(), parts);
      } else if (!value->is_null()) {
        evaluation.fail(fmt::format("{} is {}, not text", field_.text(), type_name(value->type())));
      }
      if (parts.size() < into_.size()) {
        if (!pads_)
          evaluation.fail(
              fmt::format("{} has {} part(s), not {}", field_.text(), parts.size(), into_.size()));
        parts.resize(into_.size());
      }
      for (std::size_t at = 0; at < into_.size(); ++at)
        assign(into_[at], parts[at], record, evaluation);
      if (rest_)
        assign(*rest_, Value::list(std::span(parts).subspan(into_.size()), work.memory()), record,
               evaluation);
    });
  }

 private:
  // The first separator from `from` on, with null `data()` if there is none. An empty match is
  // none.
  std::string_view find_separator(std::string_view text, std::size_t from) const {
    if (!pattern_) {
      const std::size_t at = text.find(separator_, from);
      return at == std::string_view::npos ? std::string_view() : text.substr(at, separator_.size());
    }
    for (std::array<std::string_view, 1> match;
         from < text.size() && pattern_->search(text, from, match);) {
      if (!match[0].empty()) return match[0];
      from = match[0].data() - text.data();
      from += text::prefix(text.substr(from), 1).size();
    }
    return {};
  }

  void split(std::string_view text, std::vector<Value>& parts) const {
    std::size_t from = 0;
    while (rest_ || parts.size() + 1 < into_.size()) {
      const std::string_view separator = find_separator(text, from);
      if (separator.data() == nullptr) break;
      parts.push_back(Value::text({text.data() + from, separator.data()}));
      from = separator.end() - text.data();
    }
    parts.push_back(Value::text(text.substr(from)));
  }

  FieldPath field_;
  std::string separator_;
  std::optional<Regex> pattern_;
  std::vector<FieldPath> into_;
  std::optional<FieldPath> rest_;
  bool pads_;
};

const Registered<SplitField> kSplitField;

}  // namespace
}  // namespace headrace
