#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/http/listener.h"
#include "stages/origins/http/inbox.h"

namespace headrace::http {

enum Status : int {
  kOk = 200,
  kBadRequest = 400,
  kUnauthorized = 401,
  kWrongMethod = 405,
  kLengthRequired = 411,
  kTooLarge = 413,
  kUnsupported = 415,
  kUnavailable = 503,
};

Answer refusal(Status status, std::string_view cause);

struct Endpoint {
  Address address;
  std::filesystem::path certificate;
  std::filesystem::path key;
  std::string token;
  std::size_t max_body_bytes = 0;
};

// Admits posts, and leaves them in its inbox. Those with no answer at its end are refused.
class Receiver {
 public:
  // Starts to listen. Throws if it cannot.
  explicit Receiver(const Endpoint& endpoint);
  Receiver(const Receiver&) = delete;
  Receiver& operator=(const Receiver&) = delete;
  ~Receiver() { inbox.close(); }

  const std::string& url() const { return listener_.url(); }
  Answer too_large() const;

  Inbox inbox;

 private:
  // From the headers alone.
  std::optional<Answer> objection_to(const httplib::Request& request) const;
  bool turn_away(const httplib::Request& request, httplib::Response& response) const;
  template <typename Read>
  void receive(const httplib::Request& request, httplib::Response& response, const Read& read);

  const Endpoint& endpoint_;
  Listener listener_;  // Last, so that its threads end first.
};

}  // namespace headrace::http
