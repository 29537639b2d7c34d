#include "daemon/client/client.h"

#include <absl/strings/ascii.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <httplib.h>

#include "daemon/protocol/state_files.h"
#include "runtime/files/descriptor.h"
#include "runtime/http/address.h"

namespace headrace::daemon {
namespace {

// A killed daemon leaves its URL behind, and whoever has that port now must not get the token.
bool is_served(const std::filesystem::path& folder) {
  if (!exists(folder / kUrlFile)) return false;
  const Descriptor lock = Descriptor::open(folder / kLockFile, O_RDONLY);
  struct flock whole{.l_type = F_RDLCK};
  return ::fcntl(lock.get(), F_OFD_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
}

}  // namespace

Endpoint Endpoint::of_state_folder(const std::filesystem::path& folder) {
  if (!is_served(folder)) {
    throw std::runtime_error(fmt::format(
        "no daemon is running with the state folder {}; name another with --state or --url",
        folder.native()));
  }
  return {read_file(folder / kUrlFile), read_file(folder / kTokenFile)};
}

Client::Client(const Endpoint& endpoint)
    : url_(endpoint.url.substr(0, endpoint.url.find_last_not_of('/') + 1)) {
  const bool is_plain = url_.starts_with("http://");
  if (!is_plain && !url_.starts_with("https://"))
    throw std::invalid_argument("a daemon's URL starts with http:// or https://");
  if (is_plain && !http::Address::parse(url_.substr(url_.find("//") + 2)).is_loopback()) {
    throw std::invalid_argument(
        "use https:// for a daemon on another machine: its token can run code");
  }
  http_ = std::make_unique<httplib::Client>(url_);
  if (!http_->is_valid())
    throw std::invalid_argument(fmt::format("'{}' is not a daemon's URL", url_));
  std::string token = endpoint.token;
  absl::StripAsciiWhitespace(&token);
  http_->set_bearer_token_auth(token);
  if (!endpoint.authority.empty()) http_->set_ca_cert_path(endpoint.authority);
  http_->set_url_encode(false);
  http_->set_tcp_nodelay(true);
  http_->set_connection_timeout(5);
  http_->set_read_timeout(std::chrono::hours(1));  // A replay answers when it is done.
}

Client::~Client() = default;

std::string Client::escape(const std::string& name) {
  return httplib::detail::encode_query_param(name);
}

std::string Client::request(const std::string& method, const std::string& path, const Json& body) {
  httplib::Request request;
  request.method = method;
  request.path = path;
  if (!body.is_null()) {
    request.body = dump(body);
    // The daemon would hang up while this is being sent, and its reason would be lost.
    if (request.body.size() > kMaxBodyBytes) throw body_too_large();
    request.set_header("Content-Type", "application/json");
  }
  const httplib::Result result = http_->send(request);
  if (!result) {
    throw ApiError(ApiError::Unavailable, fmt::format("cannot reach the daemon at {}: {}", url_,
                                                      httplib::to_string(result.error())));
  }
  if (result->status == 200) return result->body;
  const Json error = Json::parse(result->body, nullptr, false);
  if (!error.is_object())
    throw ApiError(result->status, fmt::format("{} answered with status {}", url_, result->status));
  throw ApiError(result->status, error.value("error", ""), error);
}

}  // namespace headrace::daemon
