#include "daemon/supervisor/log_book.h"

#include <fmt/format.h>

#include "daemon/supervisor/site.h"
#include "expr/secrets.h"
#include "record/text.h"

namespace headrace::daemon {

void LogBook::add(Level level, std::string_view about, std::string_view message) {
  const std::string shown = text::abbreviate(hide_secrets(std::string(message)), 4000);
  log(level, about.empty() ? pipeline_ : fmt::format("{}: {}", pipeline_, about), shown);
  const std::lock_guard lock(mutex_);
  lines_.push_back({{"number", ++added_},
                    {"time", timestamp()},
                    {"level", level_name(level)},
                    {"about", about},
                    {"message", shown}});
  if (lines_.size() > kLines) lines_.pop_front();
}

Json LogBook::after(std::uint64_t number) {
  const std::lock_guard lock(mutex_);
  const std::size_t count = std::min<std::size_t>(added_ - std::min(number, added_), lines_.size());
  return Json::array_t(lines_.end() - static_cast<std::ptrdiff_t>(count), lines_.end());
}

}  // namespace headrace::daemon
