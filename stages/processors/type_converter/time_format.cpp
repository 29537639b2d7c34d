#include "stages/processors/type_converter/time_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "record/iso8601.h"
#include "record/scalar.h"
#include "record/time_text.h"

namespace headrace::conversion {
namespace {

// The years 1 to 9999, which every format can write.
constexpr std::int64_t kFirstTime = -62'135'596'800 * kMicrosecondsPerSecond;
constexpr std::int64_t kEndOfTime = 253'402'300'800 * kMicrosecondsPerSecond;
constexpr std::string_view kOutOfRange = "is not within the years 1 to 9999";

}  // namespace

TimeFormat::TimeFormat(Settings& settings, Use use) {
  const std::vector<std::string> names = settings.texts(
      {.key = "format",
       .help = "For times: a pattern such as `dd/MM/yyyy HH:mm`, `iso8601`, `epoch_seconds`, "
               "`epoch_milliseconds` or `epoch_microseconds`. Of several, the first that fits is "
               "read. If not given: ISO 8601.",
       .fallback = "",
       .when = {"to", "datetime or text or integer"}});
  zone_ = settings.time_zone({.key = "zone",
                              .help = "Of times that are read without an offset, or written.",
                              .fallback = "UTC",
                              .when = {"to", "datetime or text"}});
  clock_change_ = settings.choice<ClockChange>(
      {.key = "clock_change",
       .help = "Which instant a local time means if daylight saving skips or repeats it.",
       .fallback = "error",
       .choices = {"error", "earlier", "later"},
       .when = {"to", "datetime"},
       .advanced = true});
  for (const std::string& name : names) add(name, use, settings);
  if (use != Use::Read && names.size() > 1)
    settings.problem("format", "a time is written in one format, not several");
  if (forms_.empty()) forms_.emplace_back(Iso8601());
  mismatch_ = names.empty() ? fmt::format("{}; for another form, set `format`", kNotIso8601)
                            : fmt::format("does not match \"{}\"", fmt::join(names, "\" or \""));
}

TimeFormat::Form TimeFormat::form_of(const std::string& name) {
  if (name == "iso8601") return Iso8601();
  if (name == "epoch_seconds") return Epoch{kMicrosecondsPerSecond, kMicrosecondDigits};
  if (name == "epoch_milliseconds") return Epoch{1000, 3};
  if (name == "epoch_microseconds") return Epoch{1, 0};
  return DatePattern(name);
}

void TimeFormat::add(const std::string& name, Use use, Settings& settings) {
  try {
    const Form& form = forms_.emplace_back(form_of(name));
    const auto* pattern = std::get_if<DatePattern>(&form);
    if (use == Use::Read && pattern != nullptr && !pattern->ambiguity().empty()) {
      settings.problem("format",
                       fmt::format("\"{}\" cannot be read: {}", name, pattern->ambiguity()));
    } else if (use == Use::Count && !std::holds_alternative<Epoch>(form)) {
      settings.problem("format",
                       "an integer's format is epoch_seconds, epoch_milliseconds or "
                       "epoch_microseconds");
    }
  } catch (const SyntaxError& error) {
    settings.problem("format", fmt::format("in \"{}\": {}", name, error.what()), error.hint);
  }
}

std::string_view TimeFormat::read(std::string_view text, Timestamp& time) const {
  // A form that the text has the shape of knows best what is wrong with it.
  std::string_view best;
  for (const Form& form : forms_) {
    const auto* pattern = std::get_if<DatePattern>(&form);
    const auto* epoch = std::get_if<Epoch>(&form);
    std::string_view fault = pattern != nullptr ? pattern->parse(text, zone_, time)
                             : epoch != nullptr ? epoch->read(text, time)
                                                : parse_iso8601(text, time);
    if (fault.empty()) {
      fault = place_in_zone(time, zone_, clock_change_);
      return time.utc() < kFirstTime || time.utc() >= kEndOfTime ? kOutOfRange : fault;
    }
    if (best.empty() && fault != DatePattern::kMismatch && fault != kNotIso8601) best = fault;
  }
  return best.empty() ? mismatch_ : best;
}

std::string_view TimeFormat::write(std::int64_t utc, Arena& arena) const {
  const Form& form = forms_.front();
  if (const auto* pattern = std::get_if<DatePattern>(&form))
    return pattern->format(utc, zone_, arena);
  if (const auto* epoch = std::get_if<Epoch>(&form)) return epoch->write(utc, arena);
  char* const start = arena.allocate<char>(kMaxSpelling);
  return {start, write_iso8601(utc, offset_minutes(zone_, utc), start)};
}

std::string_view TimeFormat::Epoch::read(std::string_view text, Timestamp& time) const {
  time = {.has_zone = true};
  const std::size_t point = std::min(text.find('.'), text.size());
  const std::optional<std::int64_t> count = parse_integer(text.substr(0, point));
  TimeScanner scanner(text.substr(point));
  int digits = 0;
  const std::int64_t millionths =
      scanner.skip('.') ? scanner.fraction(1, static_cast<int>(text.size()), digits) : 0;
  if (!count || scanner.failed() || !scanner.at_end()) return DatePattern::kMismatch;
  if (*count < kFirstTime / unit || *count >= kEndOfTime / unit) return kOutOfRange;
  const std::int64_t part = millionths * unit / kMicrosecondsPerSecond;
  time.local = *count * unit + (text.starts_with('-') ? -part : part);
  time.fraction_digits = digits == 0 ? 0 : kMicrosecondDigits - unit_digits + digits;
  return {};
}

std::string_view TimeFormat::Epoch::write(std::int64_t utc, Arena& arena) const {
  char* const start = arena.allocate<char>(kMaxSpelling);
  char* out = fmt::format_to(start, "{}{}", utc < 0 && utc > -unit ? "-" : "", utc / unit);
  if (const auto part = static_cast<int>(std::abs(utc % unit)); part != 0) {
    *out++ = '.';
    out = write_padded(part, unit_digits, out);
    while (out[-1] == '0') --out;
  }
  return {start, out};
}

}  // namespace headrace::conversion
