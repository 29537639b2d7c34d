// The formats `text` and `regex`.
#include <fmt/format.h>

#include <set>

#include "expr/regex_groups.h"
#include "formats/lines/line_formats.h"
#include "runtime/settings/formats/formats.h"

namespace headrace::formats {
namespace {

Joining joining(Settings& format, const std::string& type) {
  std::optional<Regex> start =
      format.regex({.key = "record_start",
                    .help = "Joins lines: only a line in which this is found starts a record.",
                    .fallback = "",
                    .when = {"type", type}});
  std::optional<Regex> continuation =
      format.regex({.key = "continuation",
                    .help = "Joins lines: a line in which this is found belongs to the one before.",
                    .fallback = "",
                    .when = {"type", type}});
  if (start && continuation)
    format.problem("continuation", "give `record_start` or `continuation`, not both");
  return continuation ? Joining{std::move(continuation), false} : Joining{std::move(start), true};
}

bool check_pattern(const std::string& pattern, Settings& format) {
  try {
    const Regex compiled(pattern);
  } catch (const SyntaxError& error) {
    format.problem("pattern", error);
    return false;
  }
  std::set<std::string> names;
  for (const NamedGroup& group : named_groups(pattern)) {
    if (names.insert(group.name).second) continue;
    format.problem("pattern", fmt::format("two groups are named '{}'", group.name));
    return false;
  }
  if (names.empty()) {
    format.problem("pattern", "the pattern has no named group, so records would have no fields",
                   R"(Name one like this: (?<level>\w+))");
  }
  return !names.empty();
}

}  // namespace

Reading text_reading(Settings& format) {
  return {[lines = joining(format, "text")](std::size_t max_record_bytes) {
            return make_text_reader(lines, max_record_bytes);
          },
          {"text"}};
}

Reading regex_reading(Settings& format) {
  std::string pattern = format.text({.key = "pattern",
                                     .help = "Each group such as `(?<level>\\w+)` makes a field.",
                                     .when = {"type", "regex"},
                                     .kind = "regex"});
  if (!pattern.empty() && !check_pattern(pattern, format)) pattern.clear();
  Columns names;
  for (const NamedGroup& group : named_groups(pattern)) names.push_back(group.name);
  return {[pattern, lines = joining(format, "regex")](std::size_t max_record_bytes) {
            return make_regex_reader(pattern, lines, max_record_bytes);
          },
          std::move(names)};
}

MakeWriter text_writing(Settings& format) {
  const FieldPath field = format.field({.key = "field",
                                        .help = "The one field that is written, as a line.",
                                        .fallback = "/text",
                                        .when = {"type", "text"}});
  const bool allow_line_ends =
      format.flag({.key = "allow_line_ends",
                   .help = "Writes text of several lines as it is, rather than rejecting it.",
                   .fallback = "false",
                   .when = {"type", "text"}});
  return [field, allow_line_ends] { return make_text_writer(field, allow_line_ends); };
}

}  // namespace headrace::formats
