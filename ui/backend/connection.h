#pragma once

#include <QObject>
#include <QProcess>
#include <QTimer>
#include <functional>
#include <optional>
#include <vector>

#include "daemon/client/client.h"

namespace headrace::ui {

struct Reply {
  int status = 0;
  Json body;

  bool ok() const { return status == 200; }
  std::string error() const { return body.is_object() ? body.value("error", "") : ""; }
};

// The daemon that the canvas works through. No call waits for it.
class Connection : public QObject {
 public:
  using Done = std::function<void(const Reply&)>;

  explicit Connection(daemon::Endpoint remote);
  // Uses the daemon that serves this folder, or starts one that ends with the canvas.
  explicit Connection(const QString& folder);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() override;

  // Empty for a remote daemon.
  const QString& folder() const { return folder_; }
  bool owns_daemon() const { return process_.state() != QProcess::NotRunning; }
  QString location() const;

  // `done` runs on the window's thread, unless `context` is gone by then.
  void call(const std::string& method, const std::string& path, const Json& body, QObject* context,
            Done done = {});
  void get(const std::string& path, QObject* context, Done done) {
    call("GET", path, {}, context, std::move(done));
  }
  // For tidying up while the window closes.
  void call_and_wait(const std::string& method, const std::string& path) const;

 private:
  void start_daemon();
  void become_ready(std::optional<daemon::Endpoint> endpoint);

  QString folder_;
  std::optional<daemon::Endpoint> endpoint_;
  std::string failure_;
  bool ready_ = false;
  std::vector<std::function<void()>> waiting_;
  QProcess process_;
};

}  // namespace headrace::ui
