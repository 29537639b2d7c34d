#pragma once

#include <filesystem>

#include "daemon/api/routes.h"
#include "runtime/http/listener.h"

namespace headrace::daemon {

// Serves the routes over HTTP, or with a certificate over TLS.
class Server {
 public:
  // Takes the address. Throws if it cannot.
  Server(const http::Address& address, const std::filesystem::path& certificate,
         const std::filesystem::path& key);

  const std::string& url() const { return listener_.url(); }
  void start(Services& services, const Tokens& tokens);
  // Returns when the requests under way are answered.
  void stop() { listener_.stop(); }

 private:
  http::Listener listener_;
};

}  // namespace headrace::daemon
