#include "stages/processors/summaries/windows.h"

#include <fmt/format.h>

#include "record/iso8601.h"
#include "record/scalar.h"
#include "runtime/stage/record_changes.h"

namespace headrace {
namespace {

using std::chrono::microseconds;

constexpr std::int64_t kLongestMilliseconds = std::int64_t{3660} * 24 * 3600 * 1000;

std::int64_t time_in(const FieldPath& path, const Record& record, Evaluation& evaluation) {
  const Value* value = require_field(path, record, evaluation);
  if (value == nullptr) return 0;
  if (value->type() == Type::Datetime) return value->as_microseconds();
  Timestamp time;
  const std::string_view fault =
      value->is_text() ? parse_iso8601(value->as_text(), time) : "is not a datetime";
  if (!fault.empty())
    evaluation.fail(fmt::format("{} {}; a `type_converter` reads other times", path.text(), fault));
  return time.utc();
}

}  // namespace

Windows::Windows(Settings& settings, Traits& traits) {
  settings.group(
      {.key = "window",
       .help = "Tumbling windows, each with a result of its own. If not given: the whole "
               "input.",
       .fallback = ""},
      [&](Settings& window) { read(window); });
  if (!settings.given("window")) size_ = 0;
  if (late_ == Late::Route) traits.outputs = {"on_time", "late"};
  if (!time_.is_root()) traits.fields.needs.push_back(time_);
}

void Windows::read(Settings& settings) {
  size_ = microseconds(settings.duration({.key = "size",
                                          .help = "Windows start at multiples of this, in UTC.",
                                          .min = 1,
                                          .max = kLongestMilliseconds}))
              .count();
  time_ = settings.field(
      {.key = "time",
       .help = "A field with a datetime, or ISO 8601 text. If not given: the time of arrival.",
       .fallback = ""});
  lateness_ = microseconds(settings.duration(
                               {.key = "lateness",
                                .help = "A window closes when a record is this far past its end.",
                                .fallback = "0s",
                                .max = kLongestMilliseconds}))
                  .count();
  idle_ = settings.duration({.key = "idle",
                             .help = "Past windows also close when nothing has arrived for this "
                                     "long. If not given: `size` plus `lateness`.",
                             .fallback = "",
                             .max = kLongestMilliseconds,
                             .advanced = true});
  if (!settings.given("idle")) idle_ = microseconds(size_ + lateness_);
  late_ = settings.choice<Late>(
      {.key = "late",
       .help = "A record whose window is closed is rejected, goes to the output `late` (the result "
               "is then `on_time`), or is dropped.",
       .fallback = "error",
       .choices = {"error", "route", "drop"}});
  if (time_.has_wildcards()) settings.problem("time", "the time's path has no wildcards");
  for (const char* key : {"lateness", "idle", "late"}) {
    if (settings.given(key) && !settings.given("time"))
      settings.problem(key, fmt::format("`{}` needs `time`: by arrival, nothing is late", key));
  }
}

std::string Windows::signature() const { return fmt::format("{} {}", size_, time_.text()); }

void Windows::open(const Environment& environment, const Json& saved) {
  follows_ = environment.follow && are_set();
  now_ = now_microseconds();
  last_arrival_ = Clock::now();
  if (saved.is_null()) return;
  closed_before_ = saved.at("closed_before");
  newest_ = saved.at("newest");
}

std::int64_t Windows::start_of(std::int64_t time) const {
  const std::int64_t past = time % size_;
  return time - (past < 0 ? past + size_ : past);
}

// A window that the clock has not left stays open.
void Windows::close_before(std::int64_t time) {
  closed_before_ = std::max(closed_before_, start_of(std::min(time, now_ - lateness_)));
}

void Windows::tick() {
  if (!follows_) return;
  now_ = now_microseconds();
  if (std::exchange(has_arrivals_, false)) last_arrival_ = Clock::now();
  if (time_.is_root()) {
    close_before(now_);
  } else if (newest_ != kNever && Clock::now() - last_arrival_ >= idle_) {
    close_before(newest_ + size_);
  }
}

std::int64_t Windows::admit_by_time(const Record& record, Work& work) {
  work.evaluation.start(record);
  const std::int64_t time = time_in(time_, record, work.evaluation);
  if (work.evaluation.failed()) {
    work.reject(record, "WINDOW_TIME", work.evaluation.error);
    return kNever;
  }
  has_arrivals_ = true;
  if (time >= closed_before_) {
    // One record from the future must not make the others late.
    if (follows_ && time <= now_ + size_)
      close_before((newest_ = std::max(newest_, time)) - lateness_);
    return start_of(time);
  }
  if (late_ == Late::Route) work.emit(record, 1);
  if (late_ == Late::Drop) work.drop();
  if (late_ == Late::Error) {
    work.reject(record, "LATE",
                fmt::format("the record is late: the windows before {} are closed",
                            spell(Value::datetime(closed_before_), work.memory().arena)));
  }
  return kNever;
}

}  // namespace headrace
