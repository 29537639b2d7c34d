#include "daemon/supervisor/webhooks.h"

#include <fmt/format.h>
#include <httplib.h>

#include "daemon/protocol/api_error.h"

namespace headrace::daemon {
namespace {

using namespace std::chrono_literals;

// The HTTP status, or 0 and what went wrong. The URL may be a secret, so no message holds it.
std::pair<int, std::string> post(const Webhook& webhook, const Json& payload) {
  const std::string& url = webhook.url;
  const std::size_t path = std::min(url.find_first_of("/?", url.find("//") + 2), url.size());
  try {
    httplib::Client client(url.substr(0, path));
    client.set_connection_timeout(3s);
    client.set_read_timeout(5s);
    client.set_write_timeout(5s);
    client.set_url_encode(false);
    const httplib::Result result =
        client.Post((url[path] == '/' ? "" : "/") + url.substr(path),
                    httplib::Headers(webhook.headers.begin(), webhook.headers.end()), dump(payload),
                    "application/json");
    if (!result) return {0, "the request failed: " + httplib::to_string(result.error())};
    return {result->status, fmt::format("it answered with status {}", result->status)};
  } catch (const std::exception&) {
    return {ApiError::BadRequest, "its URL cannot be used"};
  }
}

}  // namespace

void WebhookSender::serve(Supervised& pipeline) {
  std::map<std::string, Attempts> earlier = std::move(attempts_[pipeline.name()]);
  attempts_.erase(pipeline.name());
  for (const Delivery& delivery : pipeline.unsent_alerts()) {
    const std::string key =
        fmt::format("{} {} {}", delivery.index, delivery.payload.value("time", ""), delivery.rule);
    Attempts& attempts = attempts_[pipeline.name()][key] = earlier[key];
    if (Clock::now() < attempts.next) continue;
    const auto [status, why] = post(delivery.webhook, delivery.payload);
    const bool may_pass = status == 0 || status == 408 || status == 429 || status >= 500;
    if (status / 100 != 2 && (attempts.failed == 0 || !may_pass)) {
      pipeline.log_book().add(
          Level::Warning, delivery.rule,
          fmt::format("webhook {} did not take the alert, and is {}: {}", delivery.index + 1,
                      may_pass ? "tried again" : "not tried again", why));
    }
    if (!may_pass) pipeline.mark_sent(delivery);
    attempts.next = Clock::now() + 500ms * (1 << std::min(attempts.failed++, 9));
  }
}

}  // namespace headrace::daemon
