#include "runtime/http/listener.h"

#include <fmt/format.h>
#include <httplib.h>

#include <algorithm>
#include <stdexcept>

#include "runtime/files/descriptor.h"

namespace headrace::http {

Listener::Listener(const std::filesystem::path& certificate, const std::filesystem::path& key)
    : is_secure_(!certificate.empty()),
      server_(is_secure_ ? std::make_unique<httplib::SSLServer>(certificate.c_str(), key.c_str())
                         : std::make_unique<httplib::Server>()) {
  if (!server_->is_valid()) {
    throw std::runtime_error(fmt::format("cannot use the certificate {} with the key {}",
                                         certificate.native(), key.native()));
  }
}

Listener::~Listener() { stop(); }

void Listener::bind(Address address) {
  // httplib's own choice, SO_REUSEPORT, would let two servers share the address unnoticed.
  server_->set_socket_options([this](socket_t socket) {
    const int on = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    socket_ = socket;
  });
  server_->set_tcp_nodelay(true);
  if (address.port == 0) {
    address.port = std::max(server_->bind_to_any_port(address.host), 0);
    if (address.port == 0) throw_errno("listen on", address.text());
  } else if (!server_->bind_to_port(address.host, address.port)) {
    throw_errno("listen on", address.text());
  }
  // With httplib's backlog of 5, clients that connect together wait a second for their next try.
  ::listen(socket_, SOMAXCONN);
  url_ = fmt::format("{}://{}", is_secure_ ? "https" : "http", address.text());
}

void Listener::start(std::size_t threads, std::size_t requests_per_connection) {
  server_->new_task_queue = [threads] { return new httplib::ThreadPool(threads); };
  server_->set_keep_alive_timeout(1).set_keep_alive_max_count(requests_per_connection);
  server_->set_default_headers(
      {{"Cache-Control", "no-store"}, {"X-Content-Type-Options", "nosniff"}});
  acceptor_ = std::jthread([this] { server_->listen_after_bind(); });
  // A `stop` before that would be lost.
  while (!server_->is_running()) std::this_thread::yield();
}

void Listener::stop() {
  server_->stop();
  acceptor_ = {};
}

void send(Answer answer, bool hang_up, httplib::Response& response) {
  constexpr int kUnauthorized = 401;
  constexpr std::size_t kShortAnswer = 256;
  response.status = answer.status;
  if (answer.status == kUnauthorized) response.set_header("WWW-Authenticate", "Bearer");
  if (hang_up) response.set_header("Connection", "close");
  if (!answer.content.ends_with('\n')) answer.content += '\n';
  const std::size_t size = answer.content.size();
  // Unlike a provider's, this body is still sent once the server is stopping.
  if (!hang_up && size <= kShortAnswer) return response.set_content(answer.content, answer.type);
  // With a provider, httplib leaves the body as it is. Its Brotli takes seconds for a megabyte.
  // And a provider that fails is the only way to have it close the connection.
  response.set_content_provider(
      size, answer.type,
      [hang_up, content = std::move(answer.content)](std::size_t offset, std::size_t length,
                                                     httplib::DataSink& sink) {
        return offset < content.size() &&
               sink.write(&content[offset], std::min(length, content.size() - offset)) && !hang_up;
      });
}

}  // namespace headrace::http
