#pragma once

#include <chrono>
#include <map>
#include <set>
#include <string>

#include "stages/origins/source/file_status.h"

namespace headrace::source {

// Files that are not worth opening again until they change, or have been quiet long enough.
class WaitingFiles {
 public:
  using Clock = std::chrono::steady_clock;

  // If not, the file waits until it will be.
  bool is_quiet(const FoundFile& file, std::chrono::milliseconds period);
  void until_changed(const FoundFile& file);

  // Whether it waits still.
  bool holds(const FoundFile& file);
  Clock::time_point next_due() const;
  // Adds the files whose wait is over.
  void add_due(std::set<std::string>& paths);

 private:
  struct Wait {
    FileStatus status;
    Clock::time_point until;
  };

  void forget(const std::string& path);

  std::map<std::string, Wait> waits_;
  std::set<std::pair<Clock::time_point, std::string>> by_time_;
};

}  // namespace headrace::source
