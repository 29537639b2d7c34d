#include <algorithm>

#include "runtime/stage/catalogue.h"
#include "stages/processors/summaries/grouping.h"

namespace headrace {
namespace {

class Aggregate final : public Grouping {
 public:
  static constexpr StageInfo kInfo{
      .type = "aggregate",
      .summary = "Gives one record for each group of the whole input, or of each window.",
      .example =
          "group_by: [/country]\nfields:\n  /orders: {function: count}\n"
          "  /revenue: {function: sum, of: /total}"};

  explicit Aggregate(Settings& settings) {
    std::vector<FieldPath> keys = settings.fields(
        {.key = "group_by",
         .help = "The result has these fields, and is sorted by them. If not given: one group.",
         .fallback = ""});
    std::vector<Column> columns;
    settings.field_groups({.key = "fields", .help = "The fields that are worked out for a group."},
                          "function", [&](FieldPath path, Settings& column) {
                            columns.push_back(read_column(std::move(path), column));
                          });
    if (settings.sound() && columns.empty())
      settings.problem("fields", "give a field to work out", "`distinct` lists the groups alone.");
    if (settings.sound() && std::ranges::any_of(keys, &FieldPath::is_root))
      settings.problem("group_by", "name the fields to group by");
    configure(settings, "group_by", std::move(keys), std::move(columns));
  }

 private:
  static Column read_column(FieldPath path, Settings& settings) {
    Column column{std::move(path)};
    column.measure = settings.choice<Measure>(
        {.key = "function",
         .help = "All pass over null and empty text. Numeric text counts as a number.",
         .choices = {"count", "count_distinct", "sum", "min", "max", "mean", "first", "last"}});
    column.of =
        settings.field({.key = "of",
                        .help = "The field that it takes. Without it, `count` counts records.",
                        .fallback = ""});
    column.as_text = settings.flag({.key = "as_text",
                                    .help = "For `min` and `max`: numbers compare as text too.",
                                    .fallback = "false",
                                    .advanced = true});
    if (!settings.sound()) return column;
    if (column.as_text && !compares(column.measure))
      settings.problem("as_text", "only `min` and `max` compare values");
    if (column.of.is_root() && column.measure != Measure::Count)
      settings.problem("function", "this function needs `of`, the field that it takes");
    if (column.of.has_wildcards()) settings.problem("of", "the path has no wildcards");
    if (column.path.depth() > 1)
      settings.problem("", "the result is flat, so its fields are at the top, as in /total");
    return column;
  }
};

class Distinct final : public Grouping {
 public:
  static constexpr StageInfo kInfo{
      .type = "distinct",
      .summary =
          "Lists each combination of values once, sorted, for the whole input or each window.",
      .example = "fields: [/country, /city]"};

  explicit Distinct(Settings& settings) {
    std::vector<FieldPath> keys =
        settings.fields({.key = "fields",
                         .help = "The result has only these. If not given: whole records.",
                         .fallback = ""});
    if (keys.empty()) keys.emplace_back();
    configure(settings, "fields", std::move(keys), {});
  }
};

const Registered<Aggregate> kAggregate;
const Registered<Distinct> kDistinct;

}  // namespace
}  // namespace headrace
