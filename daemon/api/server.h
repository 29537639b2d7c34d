#pragma once

#include <filesystem>
#include <memory>
#include <thread>

#include "daemon/api/address.h"
#include "daemon/api/routes.h"

namespace httplib {
class Server;
}

namespace headrace::daemon {

// Serves the routes over HTTP, or with a certificate over TLS.
class Server {
 public:
  // Takes the address. Throws if it cannot.
  Server(Address address, const std::filesystem::path& certificate,
         const std::filesystem::path& key);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  const std::string& url() const { return url_; }
  void start(Services& services, const Tokens& tokens);
  // Returns when the requests under way are answered.
  void stop();

 private:
  std::unique_ptr<httplib::Server> http_;
  std::string url_;
  std::jthread listener_;
};

}  // namespace headrace::daemon
