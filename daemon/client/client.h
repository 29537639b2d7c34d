#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "daemon/protocol/api_error.h"

namespace httplib {
class Client;
}

namespace headrace::daemon {

// Where a daemon is, and how to be let in.
struct Endpoint {
  // From the files that a running daemon keeps in its state folder. Throws if there are none.
  static Endpoint of_state_folder(const std::filesystem::path& folder);

  std::string url;
  std::string token;
  std::filesystem::path authority;  // A certificate to trust, in place of the system's.
};

// For one thread at a time.
class Client {
 public:
  // Throws `std::invalid_argument`, also for a URL that would send the token over a network in
  // clear.
  explicit Client(const Endpoint& endpoint);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  // Returns the answer's text. Throws `ApiError`, as `Unavailable` if the daemon cannot be reached.
  std::string request(const std::string& method, const std::string& path, const Json& body = {});
  Json get(const std::string& path) { return Json::parse(request("GET", path)); }
  Json post(const std::string& path, const Json& body = Json::object()) {
    return Json::parse(request("POST", path, body));
  }

  // One step of a path.
  static std::string escape(const std::string& name);
  static std::string path_of(const std::string& pipeline) {
    return "/api/v1/pipelines/" + escape(pipeline);
  }

 private:
  std::string url_;
  std::unique_ptr<httplib::Client> http_;
};

}  // namespace headrace::daemon
