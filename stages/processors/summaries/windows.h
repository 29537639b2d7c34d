#pragma once

#include <chrono>
#include <limits>

#include "runtime/json.h"
#include "runtime/stage/stage.h"

namespace headrace {

// Tumbling windows, by arrival or by a time field. Each is known by its start, in microseconds.
// Without a `window` setting all records are in window 0, which never closes. None closes in a
// finite run either, where the order of the input must not matter.
class Windows {
 public:
  Windows(Settings& settings, Traits& traits);

  bool are_set() const { return size_ > 0; }
  std::int64_t size() const { return size_; }
  // Changes with the settings that decide a record's window.
  std::string signature() const;

  // `saved` is from `save`, or null.
  void open(const Environment& environment, const Json& saved);
  Json save() const { return {{"closed_before", closed_before_}, {"newest", newest_}}; }

  // The record's window. `kNever` if it is late or has no time, and then it has been dealt with.
  static constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::min();
  std::int64_t admit(const Record& record, Work& work) {
    if (size_ == 0) return 0;
    return time_.is_root() ? std::max(start_of(now_), closed_before_) : admit_by_time(record, work);
  }
  // Reads the clock: before each batch, and once a second.
  void tick();
  // The windows that start before this are closed.
  std::int64_t closed_before() const { return closed_before_; }

 private:
  using Clock = std::chrono::steady_clock;
  enum class Late : std::uint8_t { Error, Route, Drop };

  void read(Settings& settings);
  [[gnu::noinline]] std::int64_t admit_by_time(const Record& record, Work& work);
  std::int64_t start_of(std::int64_t time) const;
  void close_before(std::int64_t time);

  std::int64_t size_ = 0;
  FieldPath time_;  // The root stands for arrival.
  std::int64_t lateness_ = 0;
  std::chrono::microseconds idle_{};
  Late late_ = Late::Error;

  bool follows_ = false;
  std::int64_t now_ = 0;
  std::int64_t closed_before_ = kNever;
  std::int64_t newest_ = kNever;
  bool has_arrivals_ = false;  // Since the last tick.
  Clock::time_point last_arrival_;
};

}  // namespace headrace
