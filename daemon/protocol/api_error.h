#pragma once

#include <stdexcept>
#include <string>

#include "runtime/json.h"

namespace headrace::daemon {

// A request that cannot be served, with the HTTP status that says why.
class ApiError : public std::runtime_error {
 public:
  enum Status : std::uint16_t {
    BadRequest = 400,
    Unauthorized = 401,
    Forbidden = 403,
    NotFound = 404,
    WrongMethod = 405,
    Conflict = 409,
    LengthRequired = 411,
    TooLarge = 413,
    Invalid = 422,
    TooMany = 429,
    Internal = 500,
    Unavailable = 503,
    TimedOut = 504,
  };

  ApiError(int status, const std::string& message, Json details = Json::object())
      : std::runtime_error(message), status(status), body(std::move(details)) {
    body["error"] = message;
  }

  // For the exception that is being handled.
  static ApiError current();

  int status;
  Json body;
};

constexpr std::size_t kMaxBodyBytes = 16'000'000;
ApiError body_too_large();

}  // namespace headrace::daemon
