#include "daemon/worker/monitor.h"
#include "daemon/worker/worker.h"
#include "runtime/errors/replay.h"
#include "runtime/log.h"

namespace headrace::daemon {

void run_for_daemon(Channel& channel, const Message& first, StopSignal& stop) {
  set_log_sink([&](Level level, std::string_view about, std::string_view message) {
    channel.send({"log", 0, dump({{"level", level}, {"about", about}, {"message", message}})});
  });
  const Json request = Json::parse(first.body);
  Pipeline pipeline = load_requested(request);
  if (!pipeline.problems.empty()) {
    channel.send(
        {"ended", 0, dump({{"outcome", "failed"}, {"reason", pipeline.problems[0].message}})});
    return;
  }
  if (request.at("mode") == "replay") read_from_originals(pipeline);

  Monitor monitor(pipeline, channel, request.at("raised"));
  listen(channel, [&](const Message& message) {
    if (message.kind == "stop") return stop.request();
    reply(channel, message,
          [&] { return monitor.answer(message.kind, Json::parse(message.body)); });
  });
  const Summary summary = run_pipeline(
      pipeline, {.environment = {.stop = &stop, .follow = request.at("mode") == "follow"},
                 .observer = &monitor});

  // What the daemon goes on showing once this process is gone.
  for (const char* kind : {"metrics", "errors", "alerts"}) {
    channel.send({std::string("last_") + kind, 0, monitor.answer(kind, {})});
  }
  Json ended = summary.to_json();
  ended.erase("alerts");
  ended["may_pass"] = summary.may_pass;
  channel.send({"ended", 0, dump(ended)});
  std::_Exit(0);  // The listener still refers to what is on this stack.
}

}  // namespace headrace::daemon
