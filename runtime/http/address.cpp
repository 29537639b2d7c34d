#include "runtime/http/address.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <stdexcept>

#include "record/scalar.h"

namespace headrace::http {

Address Address::parse(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  const std::int64_t port =
      colon == std::string::npos ? -1 : parse_integer(text.substr(colon + 1)).value_or(-1);
  if (colon == 0 || port < 0 || port > 65'535)
    throw std::invalid_argument(fmt::format("'{}' is not HOST:PORT", text));
  std::string host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return {host, static_cast<int>(port)};
}

bool Address::is_loopback() const {
  in_addr four{};
  return host == "localhost" || host == "::1" ||
         (::inet_pton(AF_INET, host.c_str(), &four) == 1 &&
          ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET);
}

std::string Address::text() const {
  return host.contains(':') ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

}  // namespace headrace::http
