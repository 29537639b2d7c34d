#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace headrace::database {

// The database refused something, and would do so again. Passing faults are an `Outage`.
class Error : public std::runtime_error {
 public:
  // SQLSTATE codes, for the faults that Headrace or SQLite finds.
  static constexpr const char* kGeneral = "HY000";
  static constexpr const char* kBadValue = "22000";
  static constexpr const char* kMissingTable = "42S02";

  explicit Error(const std::string& message, std::string state = kGeneral)
      : std::runtime_error(message), state_(std::move(state)) {}

  const std::string& state() const { return state_; }
  // The same statement may well succeed with other values.
  bool blames_values() const;
  bool is_missing_table() const { return state_ == kMissingTable || state_ == "42P01"; }

 private:
  std::string state_;
};

// Throws an `Outage` that names `database` if the SQLSTATE is of a passing fault, else an `Error`.
[[noreturn]] void throw_for_state(std::string_view state, const std::string& message,
                                  std::string_view database);
[[noreturn]] void throw_outage(std::string_view message, std::string_view database);

// A client library's message, with single spaces for its line ends and indents.
std::string on_one_line(std::string_view message);

}  // namespace headrace::database
