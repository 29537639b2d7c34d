#include "database/error.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "runtime/stage/outage.h"

namespace headrace::database {
namespace {

bool starts_with_any(std::string_view state, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return state.starts_with(prefix); });
}

}  // namespace

bool Error::blames_values() const {
  // Data, constraints, a view's check, a value too large to index, a trigger's own exception.
  return starts_with_any(state_, {"22", "23", "44", "54000", "P0"});
}

void throw_for_state(std::string_view state, const std::string& message,
                     std::string_view database) {
  // The connection, a transaction given up, resources, a lock, a shutdown, I/O, ODBC's time-outs.
  if (starts_with_any(state, {"08", "40001", "40003", "40P01", "53", "55P03", "57P01", "57P02",
                              "57P03", "57P05", "25P03", "58030", "HYT"})) {
    throw_outage(message, database);
  }
  throw Error(message, std::string(state));
}

void throw_outage(std::string_view message, std::string_view database) {
  throw Outage(fmt::format("{}: {}", database, message));
}

std::string on_one_line(std::string_view message) {
  std::string line(message);
  std::ranges::replace_if(line, absl::ascii_isspace, ' ');
  absl::RemoveExtraAsciiWhitespace(&line);
  return line;
}

}  // namespace headrace::database
