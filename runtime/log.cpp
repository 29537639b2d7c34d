#include "runtime/log.h"

#include <fmt/format.h>

#include <array>
#include <mutex>

#include "expr/secrets.h"
#include "record/text.h"

namespace headrace {
namespace {

struct Log {
  std::mutex mutex;
  LogSink sink;
};

Log& the_log() {
  static Log instance;
  return instance;
}

}  // namespace

std::string_view level_name(Level level) {
  static constexpr std::array kNames{"debug", "info", "warning", "error"};
  return kNames.at(static_cast<std::size_t>(level));
}

void log(Level level, std::string_view about, std::string_view message) {
  const std::string safe = hide_secrets(text::make_valid(message));
  const std::string safe_about = hide_secrets(text::make_valid(about));
  const std::lock_guard lock(the_log().mutex);
  if (the_log().sink) {
    the_log().sink(level, safe_about, safe);
  } else if (level != Level::Debug) {
    // Not fmt::print, which throws: a log that cannot be written must not fail a run.
    std::fputs((log_line(level, safe_about, safe) + '\n').c_str(), stderr);
  }
}

std::string log_line(Level level, std::string_view about, std::string_view message) {
  return printable(fmt::format("{}: {}: {}", level_name(level), about, message));
}

void set_log_sink(LogSink sink) {
  const std::lock_guard lock(the_log().mutex);
  the_log().sink = std::move(sink);
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == '\n') {
      result += "\\n";
    } else if (static_cast<unsigned char>(c) < 0x20 || c == 0x7F) {
      result += fmt::format("\\x{:02x}", static_cast<int>(c));
    } else {
      result += c;
    }
  }
  return result;
}

}  // namespace headrace
