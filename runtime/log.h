#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace headrace {

enum class Level : std::uint8_t { Debug, Info, Warning, Error };
std::string_view level_name(Level level);

// `about` is a stage or a rule. Secrets from the environment are hidden. Safe on many threads.
void log(Level level, std::string_view about, std::string_view message);

// Takes the place of standard error; an empty sink restores it. Calls to it do not overlap.
using LogSink = std::function<void(Level, std::string_view about, std::string_view message)>;
void set_log_sink(LogSink sink);

// As it is printed on standard error.
std::string log_line(Level level, std::string_view about, std::string_view message);

// `text` with its control characters spelled out, so that data cannot steer a terminal.
std::string printable(std::string_view text);

}  // namespace headrace
