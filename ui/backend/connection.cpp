#include "ui/backend/connection.h"

#include <sys/prctl.h>

#include <QCoreApplication>
#include <QPointer>
#include <QStandardPaths>
#include <QThreadPool>
#include <csignal>

#include "runtime/exact_json.h"
#include "ui/base/qt_text.h"

namespace headrace::ui {
namespace {

Reply ask(const daemon::Endpoint& endpoint, const std::string& method, const std::string& path,
          const Json& body) {
  try {
    return {200, parse_exact(daemon::Client(endpoint).request(method, path, body))};
  } catch (const std::exception&) {
    const daemon::ApiError error = daemon::ApiError::current();
    return {error.status, error.body};
  }
}

std::optional<daemon::Endpoint> daemon_of(const QString& folder) {
  try {
    daemon::Endpoint found =
        daemon::Endpoint::of_state_folder((folder + "/.headrace").toStdString());
    if (ask(found, "GET", "/api/v1/pipelines", {}).ok()) return found;
  } catch (const std::exception&) {
    return std::nullopt;
  }
  return std::nullopt;
}

// Its threads only wait for answers. It is never destroyed, so that none holds up the exit.
QThreadPool& waiters() {
  static auto& pool = *new QThreadPool;
  pool.setMaxThreadCount(16);
  return pool;
}

}  // namespace

Connection::Connection(daemon::Endpoint remote) : endpoint_(std::move(remote)), ready_(true) {}

Connection::Connection(const QString& folder)
    : folder_(folder), endpoint_(daemon_of(folder)), ready_(endpoint_.has_value()) {
  if (!ready_) start_daemon();
}

Connection::~Connection() {
  process_.disconnect();
  if (!owns_daemon()) return;
  process_.terminate();
  process_.waitForFinished();
}

QString Connection::location() const { return folder_.isEmpty() ? qt(endpoint_->url) : folder_; }

void Connection::start_daemon() {
  const QString beside =
      QStandardPaths::findExecutable("headrace", {QCoreApplication::applicationDirPath()});
  process_.setChildProcessModifier([] { ::prctl(PR_SET_PDEATHSIG, SIGTERM); });
  process_.setWorkingDirectory(folder_);
  process_.setProcessChannelMode(QProcess::MergedChannels);
  // It logs a line once it listens, or else why it cannot.
  connect(&process_, &QProcess::readyRead, this, [this] {
    const std::string output = process_.readAll().trimmed().toStdString();
    if (ready_) return;
    failure_ = output;
    if (const auto found = daemon_of(folder_)) become_ready(found);
  });
  connect(&process_, &QProcess::finished, this, [this] { become_ready(daemon_of(folder_)); });
  connect(&process_, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
    if (error != QProcess::FailedToStart) return;
    failure_ = process_.errorString().toStdString();
    become_ready(std::nullopt);
  });
  process_.start(beside.isEmpty() ? "headrace" : beside,
                 {"daemon", "--pipelines", folder_, "--listen", "127.0.0.1:0"});
}

void Connection::become_ready(std::optional<daemon::Endpoint> endpoint) {
  if (std::exchange(ready_, true)) failure_ = "it has ended; open the pipeline again";
  endpoint_ = std::move(endpoint);
  for (const auto& call : std::exchange(waiting_, {})) call();
}

void Connection::call(const std::string& method, const std::string& path, const Json& body,
                      QObject* context, Done done) {
  const QPointer<QObject> alive(context);
  if (!ready_) {
    waiting_.emplace_back([=, this] {
      if (alive) call(method, path, body, alive, done);
    });
    return;
  }
  waiters().start([=, endpoint = endpoint_, failure = failure_, done = std::move(done)] {
    const Reply reply = endpoint ? ask(*endpoint, method, path, body)
                                 : Reply{daemon::ApiError::Unavailable,
                                         {{"error", "The daemon is not running: " + failure}}};
    if (!done || QCoreApplication::instance() == nullptr) return;
    QMetaObject::invokeMethod(QCoreApplication::instance(), [=] {
      if (alive) done(reply);
    });
  });
}

void Connection::call_and_wait(const std::string& method, const std::string& path) const {
  if (endpoint_) ask(*endpoint_, method, path, {});
}

}  // namespace headrace::ui
