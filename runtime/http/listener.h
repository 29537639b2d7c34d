#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <thread>

#include "runtime/http/address.h"

namespace httplib {
class Server;
struct Request;
struct Response;
}  // namespace httplib

namespace headrace::http {

// A server on threads of its own: plain, or with a certificate over TLS.
class Listener {
 public:
  // Throws if it cannot use them.
  Listener(const std::filesystem::path& certificate, const std::filesystem::path& key);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  // Throws if it cannot. Port 0 stands for any that is free.
  void bind(Address address);
  const std::string& url() const { return url_; }
  // For adding handlers, before `start`.
  httplib::Server& server() { return *server_; }
  // A connection holds a thread until it has been idle for a second, or has had its requests.
  void start(std::size_t threads, std::size_t requests_per_connection);
  // Returns when the requests under way are answered.
  void stop();

 private:
  bool is_secure_;
  std::unique_ptr<httplib::Server> server_;
  int socket_ = -1;
  std::string url_;
  std::jthread acceptor_;
};

struct Answer {
  int status;
  std::string content;
  std::string type = "application/json";
};

// `hang_up` is for a request whose body was not read, which would pass for the next request.
void send(Answer answer, bool hang_up, httplib::Response& response);

}  // namespace headrace::http
