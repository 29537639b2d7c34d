#include <fmt/format.h>

#include "formats/lines/line_formats.h"
#include "record/scalar.h"
#include "runtime/settings/formats/formats.h"

namespace headrace::formats {
namespace {

constexpr std::int64_t kMaxWidth = 1'000'000;  // Of a whole record.

Setting::When when_fixed() { return {"type", "fixed_width"}; }

std::vector<FixedColumn> columns(Settings& format) {
  std::vector<FixedColumn> result;
  std::int64_t total = 0;
  for (const auto& [name, text] :
       format.named_texts({.key = "columns",
                           .help = "Each column's name and its width in characters, in order.",
                           .when = when_fixed()})) {
    const std::int64_t width = parse_integer(text).value_or(0);
    if (width < 1) {
      format.problem("columns", fmt::format("the width of '{}' is a whole number above 0, not '{}'",
                                            name, text));
    } else if (width > kMaxWidth - total) {
      format.problem("columns", fmt::format("the widths add up to more than {}", kMaxWidth));
      break;
    } else {
      total += width;
      result.push_back({name, static_cast<std::size_t>(width)});
    }
  }
  return result;
}

}  // namespace

Reading fixed_width_reading(Settings& format) {
  FixedWidthOptions options{.columns = columns(format)};
  const bool line_ends =
      format.flag({.key = "line_ends",
                   .help = "Whether each record is a line. If not given: detected, by file.",
                   .fallback = "",
                   .when = when_fixed(),
                   .advanced = true});
  if (format.given("line_ends")) options.line_ends = line_ends;
  options.allow_short_lines =
      format.flag({.key = "allow_short_lines",
                   .help = "Accepts a line that has lost the padding at its end.",
                   .fallback = "false",
                   .when = when_fixed()});
  Columns names;
  for (const FixedColumn& column : options.columns) names.push_back(column.name);
  return {[options](std::size_t max_record_bytes) {
            return make_fixed_width_reader(options, max_record_bytes);
          },
          std::move(names)};
}

MakeWriter fixed_width_writing(Settings& format) {
  FixedWidthOptions options{.columns = columns(format)};
  options.line_ends = format.flag({.key = "line_ends",
                                   .help = "Ends each record with LF.",
                                   .fallback = "true",
                                   .when = when_fixed()});
  return [options] { return make_fixed_width_writer(options); };
}

}  // namespace headrace::formats
