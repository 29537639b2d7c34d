#include "daemon/api/server.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <httplib.h>

#include "daemon/api/request.h"
#include "daemon/protocol/api_error.h"
#include "record/scalar.h"

namespace headrace::daemon {
namespace {

using http::Answer;
using http::send;
using httplib::Request;
using httplib::Response;

constexpr std::size_t kThreads = 48;
constexpr std::size_t kRequestsPerConnection = 10'000;

// Split before decoding, so that a name may hold "%2F" without becoming two steps.
std::vector<std::string> steps_of(const Request& request) {
  std::vector<std::string> steps =
      absl::StrSplit(request.target.substr(0, request.target.find('?')), '/');
  for (std::string& step : steps) step = httplib::detail::decode_url(step, false);
  return steps;
}

// httplib's own reading loses the part of a value that comes before an `=`.
UrlArguments url_arguments_of(const Request& request) {
  UrlArguments arguments;
  const std::size_t mark = request.target.find('?');
  if (mark == std::string::npos) return arguments;
  for (const absl::string_view argument :
       absl::StrSplit(request.target.substr(mark + 1), '&', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(argument, absl::MaxSplits('=', 1));
    arguments.emplace(httplib::detail::decode_url(parts.first, true),
                      httplib::detail::decode_url(parts.second, true));
  }
  return arguments;
}

// A browser keeps a Basic password and sends it by itself, so only these pages take one.
bool is_for_browsers(const Request& request) {
  return request.path == "/queries" || request.target.starts_with("/queries/");
}

// Before any of the body is read.
std::size_t body_size(const Request& request) {
  if (request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding")) {
    throw ApiError(ApiError::LengthRequired,
                   "send the body with a Content-Length, and not encoded");
  }
  const std::int64_t size =
      request.has_header("Content-Length")
          ? parse_integer(request.get_header_value("Content-Length")).value_or(-1)
          : 0;
  if (size < 0 || static_cast<std::size_t>(size) > kMaxBodyBytes) {
    throw body_too_large();
  }
  if (size > 0 && request.is_multipart_form_data())
    throw ApiError(ApiError::BadRequest, "the body is a JSON object");
  return size;
}

bool has_body(const Request& request) {
  return request.has_header("Transfer-Encoding") ||
         (request.has_header("Content-Length") &&
          request.get_header_value("Content-Length") != "0");
}

Answer refusal() {
  const ApiError error = ApiError::current();
  return {error.status, dump(error.body)};
}

class Dispatcher {
 public:
  Dispatcher(Services& services, const Tokens& tokens) : services_(services), tokens_(tokens) {}

  // Deals with all but an admitted request that has a body. httplib would wait for the body of a
  // POST that has none.
  bool answer_from_headers(const Request& request, Response& response) const {
    try {
      Call call{services_};
      const Route& route = admit(request, call);
      if (body_size(request) > 0 && route.method != "GET") return false;
      send(answer(route, request, "", call, response), has_body(request), response);
    } catch (const std::exception&) {
      send(refusal(), has_body(request), response);
      if (response.status == ApiError::Unauthorized && is_for_browsers(request))
        response.set_header("WWW-Authenticate", R"(Basic realm="Headrace queries")");
    }
    return true;
  }

  void answer_with_body(const Request& request, Response& response,
                        const httplib::ContentReader& read) const {
    std::string body;
    const bool was_read = read([&](const char* data, std::size_t size) {
      return body.append(data, size).size() <= kMaxBodyBytes;
    });
    try {
      if (!was_read) throw ApiError(ApiError::BadRequest, "the body was cut short");
      Call call{services_};
      send(answer(admit(request, call), request, body, call, response), false, response);
    } catch (const std::exception&) {
      send(refusal(), !was_read, response);
    }
  }

 private:
  const Route& admit(const Request& request, Call& call) const {
    const std::string authorization = request.get_header_value("Authorization");
    const Right right = is_for_browsers(request) ? tokens_.browser_right_of(authorization)
                                                 : tokens_.right_of(authorization);
    try {
      const std::vector<std::string> steps = steps_of(request);
      const Route& route = find_route(request.method, steps, call.path);
      if (right >= route.needs) return route;
    } catch (const ApiError&) {
      if (right != Right::None) throw;
    }
    if (right == Right::Read)
      throw ApiError(ApiError::Forbidden, "the read-only token is for status, metrics and queries");
    if (is_for_browsers(request)) {
      throw ApiError(
          ApiError::Unauthorized,
          "sign in with any user name, and the daemon's read-only token as the password");
    }
    throw ApiError(ApiError::Unauthorized,
                   "send `Authorization: Bearer TOKEN`, with the file `token` in the state folder");
  }

  static Answer answer(const Route& route, const Request& request, const std::string& body,
                       Call& call, Response& response) {
    if (route.method != "GET" && !request.params.empty()) {
      throw ApiError(ApiError::BadRequest, "this request takes its arguments in a JSON body");
    }
    call.url_arguments = url_arguments_of(request);
    if (!route.answers_rows) {
      call.arguments = route.method == "GET" ? query_arguments(route, call.url_arguments)
                                             : body_arguments(route, body);
    }
    call.content_type = route.content_type;
    std::string content = route.handle(call);
    for (const auto& [name, value] : call.headers) response.set_header(name, value);
    return {call.status, std::move(content), call.content_type};
  }

  Services& services_;
  const Tokens& tokens_;
};

}  // namespace

Server::Server(const http::Address& address, const std::filesystem::path& certificate,
               const std::filesystem::path& key)
    : listener_(certificate, key) {
  listener_.bind(address);
}

void Server::start(Services& services, const Tokens& tokens) {
  const Dispatcher dispatcher(services, tokens);
  httplib::Server& server = listener_.server();
  server.set_pre_routing_handler([=](const Request& request, Response& response) {
    using Result = httplib::Server::HandlerResponse;
    return dispatcher.answer_from_headers(request, response) ? Result::Handled : Result::Unhandled;
  });
  const auto with_body = [=](const Request& request, Response& response,
                             const httplib::ContentReader& read) {
    dispatcher.answer_with_body(request, response, read);
  };
  server.Post(".*", with_body).Put(".*", with_body).Delete(".*", with_body);
  listener_.start(kThreads, kRequestsPerConnection);
}

}  // namespace headrace::daemon
