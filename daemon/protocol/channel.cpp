#include "daemon/protocol/channel.h"

#include <fmt/format.h>
#include <sys/socket.h>

#include <array>

#include "record/scalar.h"

namespace headrace::daemon {

bool Channel::send(const Message& message) {
  const std::string line = fmt::format("{} {} {}\n", message.kind, message.id, message.body);
  const std::lock_guard lock(sending_);
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t sent = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) {
      ::shutdown(socket_.get(), SHUT_WR);  // Nothing may follow half a line.
      return false;
    }
    rest.remove_prefix(std::max<ssize_t>(sent, 0));
  }
  return true;
}

std::optional<Message> Channel::receive() {
  std::size_t end = received_.find('\n');
  while (end == std::string::npos) {
    std::array<char, 65'536> block;
    const ssize_t got = ::recv(socket_.get(), block.data(), block.size(), 0);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) return std::nullopt;
    received_.append(block.data(), got);
    end = received_.find('\n', received_.size() - got);
  }
  const std::string_view line(received_.data(), end);
  const std::size_t first = std::min(line.find(' '), end);
  const std::size_t second = line.find(' ', first + 1);
  if (second == std::string_view::npos) return std::nullopt;
  Message message{std::string(line.substr(0, first)),
                  static_cast<std::uint64_t>(
                      parse_integer(line.substr(first + 1, second - first - 1)).value_or(0)),
                  std::string(line.substr(second + 1))};
  received_.erase(0, end + 1);
  return message;
}

void Channel::shut_down() { ::shutdown(socket_.get(), SHUT_RDWR); }

}  // namespace headrace::daemon
