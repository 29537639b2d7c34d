#pragma once

#include <string>

namespace headrace::http {

struct Address {
  // From HOST:PORT or [HOST]:PORT. Throws `std::invalid_argument`.
  static Address parse(const std::string& text);

  // By its spelling alone; no name but "localhost" is trusted to mean this machine.
  bool is_loopback() const;
  std::string text() const;

  std::string host;
  int port = 0;
};

}  // namespace headrace::http
