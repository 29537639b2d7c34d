// The commands that ask a running daemon, and end.
#include "cli/remote.h"

#include <fmt/format.h>

#include "cli/loading.h"
#include "cli/terminal.h"
#include "daemon/client/counts.h"
#include "runtime/log.h"

namespace headrace::cli {
namespace {

using daemon::Client;

std::string text_of(const Json& object, const char* key) {
  return printable(object.value(key, ""));
}
std::string count_of(const Json& object, const char* key) {
  return grouped(daemon::shown_count(object, key));
}

std::string format_history(const Json& history) {
  constexpr std::size_t kShown = 10;
  std::vector<std::vector<std::string>> rows{
      {"started", "mode", "outcome", "read", "written", "errors", "dropped"}};
  for (const Json& run : history) {
    if (rows.size() > kShown) break;
    rows.push_back({text_of(run, "started"), text_of(run, "mode"), text_of(run, "outcome"),
                    count_of(run, "read"), count_of(run, "written"), count_of(run, "errors"),
                    count_of(run, "dropped")});
  }
  return history.empty() ? "" : '\n' + format_table(rows, 3);
}

int print_status(const RemoteArguments& arguments, const Json& status) {
  fmt::print("{}", arguments.json ? dump(status) + '\n' : format_statuses(Json::array({status})));
  const std::string state = status.at("state");
  return state == "failed" || state == "paused" || state == "retrying" ? kFailed : kDone;
}

}  // namespace

daemon::Endpoint endpoint_of(const RemoteArguments& arguments) {
  daemon::Endpoint endpoint;
  if (arguments.url.empty()) {
    endpoint = daemon::Endpoint::of_state_folder(arguments.state);
  } else if (arguments.token_file.empty()) {
    throw UsageError("--url needs --token-file");
  } else {
    endpoint = {arguments.url, read_file(arguments.token_file)};
  }
  endpoint.authority = arguments.authority;
  return endpoint;
}

std::string format_statuses(const Json& statuses) {
  std::vector<std::vector<std::string>> rows{
      {"pipeline", "state", "read", "written", "errors", "dropped", "records/s"}};
  std::string notes;
  for (const Json& status : statuses) {
    const std::string name = text_of(status, "name");
    rows.push_back({name, text_of(status, "state"), count_of(status, "read"),
                    count_of(status, "written"), count_of(status, "errors"),
                    count_of(status, "dropped"), count_of(status, "rate")});
    if (status.contains("reason"))
      notes +=
          fmt::format("{} is {}: {}\n", name, text_of(status, "state"), text_of(status, "reason"));
    if (status.contains("next_run"))
      notes += fmt::format("{} runs next at {}\n", name, text_of(status, "next_run"));
    if (status.contains("refused")) {
      notes += fmt::format("{} runs as it was; its changed file is refused: {}\n", name,
                           text_of(status["refused"], "error"));
    }
    for (const Json& alert : status.at("alerts")) {
      notes += fmt::format("{} has the alert {}: {}\n", name, text_of(alert, "rule"),
                           text_of(alert, "text"));
    }
  }
  return format_table(rows, 2) + (notes.empty() ? "" : '\n' + notes);
}

int status(const RemoteArguments& arguments) {
  Client client(endpoint_of(arguments));
  if (arguments.name.empty()) {
    const Json all = client.get("/api/v1/pipelines");
    fmt::print("{}", arguments.json ? dump(all) + '\n' : format_statuses(all));
    return kDone;
  }
  print_status(arguments, client.get(Client::path_of(arguments.name)));
  if (!arguments.json)
    fmt::print("{}", format_history(client.get(Client::path_of(arguments.name) + "/history")));
  return kDone;
}

int start(const RemoteArguments& arguments, const StartArguments& how) {
  Json request{{"parameters", parse_assignments(how.parameters)}};
  if (how.once || how.follow) request["mode"] = how.once ? "once" : "follow";
  return print_status(
      arguments,
      Client(endpoint_of(arguments)).post(Client::path_of(arguments.name) + "/start", request));
}

int stop(const RemoteArguments& arguments) {
  print_status(arguments,
               Client(endpoint_of(arguments)).post(Client::path_of(arguments.name) + "/stop"));
  return kDone;
}

int dismiss(const RemoteArguments& arguments, const std::string& rule) {
  Client(endpoint_of(arguments))
      .request("DELETE", Client::path_of(arguments.name) + "/alerts/" + Client::escape(rule));
  return kDone;
}

}  // namespace headrace::cli
