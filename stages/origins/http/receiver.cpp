#include "stages/origins/http/receiver.h"

#include <fmt/format.h>
#include <httplib.h>

#include <algorithm>

#include "record/scalar.h"
#include "record/text.h"
#include "runtime/http/bearer.h"
#include "runtime/json.h"

namespace headrace::http {
namespace {

using httplib::Request;
using httplib::Response;

// Each sender holds a thread while it waits, so this many posts can share a checkpoint.
constexpr std::size_t kThreads = 64;
// After these, a connection gives its thread to the next in line.
constexpr std::size_t kRequestsPerConnection = 100;
constexpr std::size_t kLeastInboxBytes = 64'000'000;

std::string header_word(const Request& request, const char* name) {
  return text::fold(text::make_valid(request.get_header_value(name)));
}

bool is_chunked(const Request& request) { return request.has_header("Transfer-Encoding"); }

std::int64_t declared_length(const Request& request) {
  return parse_integer(request.get_header_value("Content-Length")).value_or(-1);
}

Answer unavailable() {
  return refusal(kUnavailable, "the run ended before the records were safe; send them again");
}

}  // namespace

Answer refusal(Status status, std::string_view cause) { return {status, dump({{"error", cause}})}; }

Answer Receiver::too_large() const {
  return refusal(kTooLarge, fmt::format("a body is at most {} bytes, also once decompressed",
                                        endpoint_.max_body_bytes));
}

std::optional<Answer> Receiver::objection_to(const Request& request) const {
  if (!bears(request.get_header_value("Authorization"), endpoint_.token))
    return refusal(kUnauthorized, "send `Authorization: Bearer TOKEN`, with the origin's token");
  if (request.method != "POST") return refusal(kWrongMethod, "send records with POST");
  if (is_chunked(request) ? header_word(request, "Transfer-Encoding") != "chunked" ||
                                request.has_header("Content-Length")
                          : declared_length(request) < 0) {
    return refusal(kLengthRequired, "send either a Content-Length, or the body in chunks");
  }
  if (declared_length(request) > static_cast<std::int64_t>(endpoint_.max_body_bytes))
    return too_large();
  if (const std::string encoding = header_word(request, "Content-Encoding");
      !encoding.empty() && encoding != "identity" && encoding != "gzip" && encoding != "zstd") {
    return refusal(kUnsupported, "the Content-Encoding is gzip, zstd, or none");
  }
  if (request.is_multipart_form_data())
    return refusal(kUnsupported, "send the records as the body itself, not in a form");
  return std::nullopt;
}

bool Receiver::turn_away(const Request& request, Response& response) const {
  std::optional<Answer> objection = objection_to(request);
  if (!objection) return false;
  if (objection->status == kWrongMethod) response.set_header("Allow", "POST");
  send(std::move(*objection), true, response);
  return true;
}

template <typename Read>
void Receiver::receive(const Request& request, Response& response, const Read& read) {
  // The format's reader decompresses instead: httplib would not notice gzip that is cut short.
  const_cast<Request&>(request).headers.erase("Content-Encoding");

  const std::size_t most =
      is_chunked(request) ? endpoint_.max_body_bytes : declared_length(request);
  Inbox::Room room(inbox, most);
  const auto post = std::make_shared<Post>(
      Post{.path = text::make_valid(request.path), .sender = request.remote_addr});
  if (!is_chunked(request)) post->body.reserve(most);
  bool fits = true;
  const bool is_whole = !inbox.is_closed() && read([&](const char* data, std::size_t size) {
    fits = size <= most - post->body.size();
    if (fits) post->body.append(data, size);
    return fits && !inbox.is_closed();
  });
  if (!is_whole) {
    return send(!fits               ? too_large()
                : inbox.is_closed() ? unavailable()
                                    : refusal(kBadRequest, "the body was cut short"),
                true, response);
  }
  room.shrink_to(post->body.size());
  std::optional<Answer> answer = inbox.submit(post);
  send(answer ? std::move(*answer) : unavailable(), false, response);
}

Receiver::Receiver(const Endpoint& endpoint)
    : inbox(std::max(kLeastInboxBytes, 2 * endpoint.max_body_bytes)),
      endpoint_(endpoint),
      listener_(endpoint.certificate, endpoint.key) {
  httplib::Server& server = listener_.server();
  server.set_expect_100_continue_handler([this](const Request& request, Response& response) {
    constexpr int kContinue = 100;
    return turn_away(request, response) ? response.status : kContinue;
  });
  server.set_pre_routing_handler([this](const Request& request, Response& response) {
    using Result = httplib::Server::HandlerResponse;
    return turn_away(request, response) ? Result::Handled : Result::Unhandled;
  });
  // Any path, also one that holds a line end.
  server.Post(R"([\s\S]*)",
              [this](const Request& request, Response& response,
                     const httplib::ContentReader& read) { receive(request, response, read); });
  listener_.bind(endpoint.address);
  listener_.start(kThreads, kRequestsPerConnection);
}

}  // namespace headrace::http
