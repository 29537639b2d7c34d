#include "ui/backend/live_run.h"

#include "ui/base/qt_text.h"

namespace headrace::ui {

LiveRun::LiveRun(PipelineDocument& document) : document_(document) {
  timer_.callOnTimeout(this, &LiveRun::poll);
  timer_.start(500);
  poll();
}

LiveRun::~LiveRun() {
  // Else it would resume by itself the next time that the canvas opens this folder.
  Connection& connection = document_.connection();
  if (connection.owns_daemon()) connection.call_and_wait("POST", document_.api_path() + "/stop");
}

std::string LiveRun::state() const {
  const std::string state = text_at(latest_, {"status", "state"});
  return state.empty() ? "stopped" : state;
}

bool LiveRun::is_active() const {
  return state() != "stopped" && state() != "finished" && state() != "failed";
}

const Json& LiveRun::alert_of(const std::string& rule) const {
  for (const Json& alert : latest("alerts")) {
    if (alert.at("rule") == rule) return alert;
  }
  return latest("no alert");
}

void LiveRun::start(const std::string& mode) {
  document_.save([this, mode] {
    control("POST", "/start", mode.empty() ? Json::object() : Json{{"mode", mode}});
  });
}

void LiveRun::replay() {
  document_.save([this] { control("POST", "/replay"); });
}

void LiveRun::control(const std::string& method, const std::string& path, const Json& body) {
  document_.connection().call(method, document_.api_path() + path, body, this,
                              [this](const Reply& reply) {
                                if (!reply.ok()) Q_EMIT refused(qt(reply.error()));
                                poll();
                              });
}

void LiveRun::poll() {
  if (unanswered_ > 0) return;
  fetch("status", "");
  for (const char* what : {"metrics", "alerts", "errors"}) fetch(what, std::string("/") + what);
  fetch("logs", "/logs?after=" + std::to_string(last_log_line_));
}

void LiveRun::fetch(const std::string& what, const std::string& path) {
  ++unanswered_;
  document_.connection().get(document_.api_path() + path, this, [this, what](const Reply& reply) {
    --unanswered_;
    if (!reply.ok()) return;
    if (what == "logs") {
      if (reply.body.empty()) return;
      last_log_line_ = reply.body.back().at("number");
      Q_EMIT logged(reply.body);
    } else if (std::exchange(latest_[what], reply.body) != reply.body) {
      Q_EMIT updated(what);
    }
  });
}

}  // namespace headrace::ui
