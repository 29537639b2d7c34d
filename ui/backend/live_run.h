#pragma once

#include <QTimer>

#include "ui/backend/pipeline_document.h"

namespace headrace::ui {

// Controls the pipeline on the daemon, and keeps the latest of what it reports.
class LiveRun : public QObject {
  Q_OBJECT

 public:
  explicit LiveRun(PipelineDocument& document);
  LiveRun(const LiveRun&) = delete;
  LiveRun& operator=(const LiveRun&) = delete;
  ~LiveRun() override;

  std::string state() const;
  // Started, and not yet at an end.
  bool is_active() const;
  // "status", "metrics", "alerts" or "errors", as the API has them.
  const Json& latest(const std::string& what) const { return value_at(latest_, {what}); }
  // Null if the rule has none.
  const Json& alert_of(const std::string& rule) const;

  // These two save the document first. `mode` may be empty.
  void start(const std::string& mode);
  void replay();
  void stop() { control("POST", "/stop"); }
  void reset() { control("POST", "/reset"); }
  void dismiss(const std::string& rule) {
    control("DELETE", "/alerts/" + daemon::Client::escape(rule));
  }

 Q_SIGNALS:
  void updated(const std::string& what);
  void logged(const Json& lines);
  void refused(const QString& why);

 private:
  void control(const std::string& method, const std::string& path,
               const Json& body = Json::object());
  void poll();
  void fetch(const std::string& what, const std::string& path);

  PipelineDocument& document_;
  Json latest_ = Json::object();
  std::uint64_t last_log_line_ = 0;
  int unanswered_ = 0;
  QTimer timer_;
};

}  // namespace headrace::ui
