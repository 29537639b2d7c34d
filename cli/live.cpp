// The commands that go on showing what a daemon does, until Ctrl-C.
#include <fmt/format.h>
#include <poll.h>

#include "cli/remote.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "daemon/client/counts.h"
#include "formats/json/json_text.h"
#include "runtime/log.h"

namespace headrace::cli {
namespace {

using daemon::Client;

std::string format_stages(const Json& metrics) {
  std::vector<std::vector<std::string>> rows{
      {"stage", "in", "out", "errors", "dropped", "records/s", "p50 ms", "p99 ms"}};
  for (const auto& [name, stage] : metrics.at("stages").items()) {
    std::vector<std::string>& row = rows.emplace_back(1, printable(name));
    for (const char* count : {"in", "out", "errors", "dropped", "rate"})
      row.push_back(grouped(daemon::shown_count(stage, count)));
    for (const char* percentile : {"p50", "p99"}) {
      row.push_back(fmt::format("{:.2f}", 1000 * stage.at("latency").at(percentile).get<double>()));
    }
  }
  return rows.size() > 1 ? format_table(rows, 1) : "";
}

std::string format_screen(Client& client, const std::string& only) {
  const Json statuses = only.empty() ? client.get("/api/v1/pipelines")
                                     : Json::array({client.get(Client::path_of(only))});
  std::string screen = format_statuses(statuses);
  const auto is_running = [](const Json& status) { return status.at("state") == "running"; };
  // The stages of more than a few would not fit.
  if (only.empty() && std::ranges::count_if(statuses, is_running) > 3) return screen;
  for (const Json& status : statuses) {
    if (only.empty() && !is_running(status)) continue;
    const std::string name = status.at("name");
    screen += fmt::format("\n{}\n{}", printable(name),
                          format_stages(client.get(Client::path_of(name) + "/metrics")));
  }
  return screen;
}

// Where only one pipeline runs, its name can be left out.
std::string sole_running_pipeline(Client& client) {
  std::vector<std::string> names;
  for (const Json& status : client.get("/api/v1/pipelines")) {
    if (status.at("state") == "running") names.push_back(status.at("name"));
  }
  if (names.size() == 1) return names[0];
  throw UsageError(
      names.empty() ? "no pipeline is running"
                    : fmt::format("write PIPELINE/LINK, with one of: {}", fmt::join(names, ", ")));
}

}  // namespace

int top(const RemoteArguments& arguments) {
  Client client(endpoint_of(arguments));
  std::string screen = format_screen(client, arguments.name);
  if (!is_terminal(stdout)) {
    fmt::print("{}", screen);
    return kDone;
  }
  pollfd signal{stop_on_signals().descriptor(), POLLIN, 0};
  fmt::print("\x1b[?1049h\x1b[?25l");  // The other screen, without a cursor.
  while (!stop_on_signals().requested()) {
    fmt::print("\x1b[H\x1b[J{}\nCtrl-C leaves.", screen);
    std::fflush(stdout);
    ::poll(&signal, 1, 1000);
    try {
      screen = format_screen(client, arguments.name);
    } catch (const std::exception& error) {
      screen = printable(error.what()) + '\n';
    }
  }
  fmt::print("\x1b[?25h\x1b[?1049l");
  return kDone;
}

int tap(const RemoteArguments& arguments, const TapArguments& what) {
  constexpr std::size_t kPerRequest = 100;
  const StopSignal& stop = stop_on_signals();
  Client client(endpoint_of(arguments));
  const std::size_t slash = what.link.find('/');
  const std::string pipeline =
      slash == std::string::npos ? sole_running_pipeline(client) : what.link.substr(0, slash);
  const std::string path = fmt::format("{}/links/{}/sample", Client::path_of(pipeline),
                                       Client::escape(what.link.substr(slash + 1)));
  for (std::size_t left = what.records; left > 0 && !stop.requested();) {
    Memory memory;
    const Value records = parse_json(
        client.request("GET",
                       fmt::format("{}?wait=1000&limit={}", path, std::min(left, kPerRequest))),
        memory);
    for (const Value& record : records.items()) fmt::print("{}\n", to_json(record));
    if (std::fflush(stdout) != 0) break;
    left -= records.items().size();
  }
  return kDone;
}

}  // namespace headrace::cli
