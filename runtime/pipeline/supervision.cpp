#include "runtime/pipeline/supervision.h"

#include <fmt/format.h>

namespace headrace {
namespace {

Webhook read_webhook(Settings& settings) {
  Webhook webhook;
  webhook.url = settings.text(
      {.key = "url", .help = "Receives each new alert as JSON, by POST.", .kind = "secret"});
  static const Regex url(R"(https?://[^\s/?#@]+([/?]\S*)?)");
  if (settings.sound() && !url.match_whole(webhook.url)) {
    settings.problem("url",
                     "the URL starts with http:// or https://, and has no spaces or user name",
                     "Put credentials in `headers`.");
  }
  static const Regex header(R"(([A-Za-z0-9_-]+): *([ -~]*))");
  for (const std::string& line :
       settings.texts({.key = "headers",
                       .help = "Each as \"Name: value\". Take a token from `${env:get('NAME')}`.",
                       .fallback = ""})) {
    std::array<std::string_view, 3> parts;
    if (header.match_whole(line, parts)) {
      webhook.headers.emplace_back(parts[1], parts[2]);
    } else {
      settings.problem("headers", "a header is one line of ASCII, as \"Name: value\"");
    }
  }
  return webhook;
}

}  // namespace

Supervision read_supervision(Settings& top) {
  Supervision supervision;
  const bool once = top.choice<bool>(
      {.key = "mode",
       .help = "Whether the daemon follows the origin, or runs to its end. If not given: `once` "
               "with a schedule or a stage that needs the whole input, else `follow`.",
       .fallback = "",
       .choices = {"follow", "once"}});
  const std::string schedule = top.text({.key = "schedule",
                                         .help = "When the daemon runs it, as a cron expression.",
                                         .fallback = ""});
  const absl::TimeZone zone = top.time_zone({.key = "schedule_zone",
                                             .help = "The schedule's time zone.",
                                             .fallback = "UTC",
                                             .advanced = true});
  try {
    if (!schedule.empty()) supervision.schedule.emplace(schedule, zone);
  } catch (const SyntaxError& error) {
    top.problem("schedule", error.what(), error.hint);
  }
  if (!schedule.empty() && top.given("mode") && !once) {
    top.problem("mode", "a pipeline that follows its origin never ends, so it has no schedule");
  }
  supervision.follow = !once && schedule.empty();
  supervision.max_retries = top.integer(
      {.key = "max_retries",
       .help = "How often in a row the daemon tries again after a failure. A kill, or a fault of a "
               "disk or server, is always retried.",
       .fallback = "10",
       .advanced = true});
  top.groups({.key = "webhooks", .help = "Where the daemon sends alerts.", .fallback = ""},
             [&](Settings& settings) { supervision.webhooks.push_back(read_webhook(settings)); });
  return supervision;
}

}  // namespace headrace
