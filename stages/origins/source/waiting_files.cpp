#include "stages/origins/source/waiting_files.h"

#include <algorithm>

#include "record/scalar.h"

namespace headrace::source {

void WaitingFiles::forget(const std::string& path) {
  if (const auto wait = waits_.extract(path)) by_time_.erase({wait.mapped().until, path});
}

bool WaitingFiles::is_quiet(const FoundFile& file, std::chrono::milliseconds period) {
  const auto known = waits_.find(file.path);
  // A file server's clock may be ahead of ours, so an age is never taken to be less than none.
  const std::chrono::nanoseconds age(std::max(now_microseconds() * 1000 - file.status.changed, 0L));
  const Clock::time_point now = Clock::now();
  const Clock::time_point until = known != waits_.end() && known->second.status == file.status
                                      ? known->second.until
                                      : now - age + period;
  forget(file.path);
  if (now >= until) return true;
  waits_[file.path] = {file.status, until};
  by_time_.emplace(until, file.path);
  return false;
}

void WaitingFiles::until_changed(const FoundFile& file) {
  forget(file.path);
  waits_[file.path] = {file.status, Clock::time_point::max()};
}

bool WaitingFiles::holds(const FoundFile& file) {
  const auto known = waits_.find(file.path);
  if (known == waits_.end()) return false;
  if (known->second.status == file.status) return Clock::now() < known->second.until;
  forget(file.path);
  return false;
}

WaitingFiles::Clock::time_point WaitingFiles::next_due() const {
  return by_time_.empty() ? Clock::time_point::max() : by_time_.begin()->first;
}

void WaitingFiles::add_due(std::set<std::string>& paths) {
  while (next_due() <= Clock::now()) {
    const std::string path = by_time_.extract(by_time_.begin()).value().second;
    if (!status_of(path)) waits_.erase(path);
    paths.insert(path);
  }
}

}  // namespace headrace::source
