#include "daemon/supervisor/preview_sessions.h"

#include <fmt/format.h>

#include "daemon/protocol/api_error.h"
#include "daemon/protocol/random_token.h"
#include "daemon/supervisor/supervisor.h"
#include "runtime/preview/sample.h"

namespace headrace::daemon {
namespace {

void check(const Json& settings) {
  const auto require = [](bool holds, const std::string& message) {
    if (!holds) throw ApiError(ApiError::BadRequest, message);
  };
  const Json& records = settings.at("records");
  require(settings.at("source").is_string(), "`source` is the pipeline's text");
  require(records.is_number_integer() && records >= 1 && records <= Sample::kMaxRecords,
          fmt::format("`records` is from 1 to {}", Sample::kMaxRecords));
  require(settings.at("text").is_string() || settings.at("text").is_null(),
          "`text` is a string or null");
  require(settings.at("reveal").is_boolean(), "`reveal` is true or false");
  require(settings.at("edits").is_array(), "`edits` is a list");
  for (const Json& edit : settings.at("edits")) {
    require(edit.is_object() && edit.value("row", Json()).is_number_unsigned() &&
                (edit.contains("json") ? edit["json"].is_string() : edit.contains("value")),
            "an edit has a `row`, a `value` or its `json` as a string, and perhaps a `path`");
    FieldPath::parse(edit.value("path", "/"));
  }
}

}  // namespace

PreviewSessions::PreviewSessions(const Site& site, PreviewLimits limits)
    : site_(site), limits_(limits), sweeper_([this](const std::stop_token& leaving) {
        repeat(leaving, std::chrono::seconds(1), [this] {
          const std::lock_guard lock(mutex_);
          std::erase_if(sessions_, [&](const auto& entry) {
            return entry.second.use_count() == 1 &&
                   Clock::now() - entry.second->used > limits_.idle;
          });
        });
      }) {}

std::string PreviewSessions::create(const Json& request) {
  const std::string id = random_token().substr(0, 16);
  {
    const std::lock_guard lock(mutex_);
    if (sessions_.size() >= limits_.sessions) {
      throw ApiError(
          ApiError::TooMany,
          fmt::format("there are already {} preview sessions; close one", limits_.sessions));
    }
    Session& session = *(sessions_[id] = std::make_shared<Session>());
    session.used = Clock::now();
    session.settings = {{"name", "preview"}, {"source", nullptr}, {"parameters", Json::object()},
                        {"records", 100},    {"text", nullptr},   {"edits", Json::array()},
                        {"reveal", false},   {"pins", 0}};
  }
  try {
    return update(id, request);
  } catch (...) {
    const std::lock_guard lock(mutex_);
    sessions_.erase(id);
    throw;
  }
}

std::shared_ptr<PreviewSessions::Session> PreviewSessions::find(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const auto found = sessions_.find(id);
  if (found == sessions_.end())
    throw ApiError(ApiError::NotFound, "there is no such preview session; it may have expired");
  found->second->used = Clock::now();
  return found->second;
}

std::string PreviewSessions::await(Child& worker, std::uint64_t request) const {
  try {
    return worker.await(request, limits_.time);
  } catch (const ApiError& error) {
    if (error.status == ApiError::Unavailable)
      throw ApiError(error.status, fmt::format("the preview ended: {}", error.what()));
    if (error.status != ApiError::TimedOut) throw;
    worker.kill_and_wait();  // So that the next request finds it ended.
    throw ApiError(error.status, fmt::format("the preview was stopped at its time limit of {} s",
                                             limits_.time.count()));
  }
}

std::string PreviewSessions::update(const std::string& id, const Json& request) {
  const std::shared_ptr<Session> session = find(id);
  std::unique_lock lock(session->mutex);
  Json settings = session->settings;
  settings.update(request);
  settings["pins"] =
      session->settings.value("pins", 0) + (request.value("resample", false) ? 1 : 0);
  check(settings);
  const std::string source = settings.at("source");
  Json order = settings;
  order.update(worker_request(
      source, site_.options_for(settings.at("name"), source, parameters_in(settings))));
  order["requested_parameters"] = parameters_in(settings);
  order["memory"] = limits_.memory_megabytes * 1'000'000;
  session->settings = std::move(settings);

  const std::uint64_t number = ++session->requests;

  // An older request that cannot be interrupted takes the worker with it, so this one tries again.
  for (bool is_queued = session->answered + 1 < number;; is_queued = false) {
    if (!session->worker || session->worker->has_ended()) {
      session->worker = std::make_shared<Child>("(preview)", [](const Message& /*notice*/) {});
    }
    const std::shared_ptr<Child> worker = session->worker;
    const std::uint64_t sent = worker->send("preview", order);
    lock.unlock();
    try {
      const std::string answer = await(*worker, sent);
      lock.lock();
      session->answered = std::max(session->answered, number);
      return fmt::format(R"({{"id":"{}",{})", id, answer.substr(1));
    } catch (const ApiError& error) {
      lock.lock();
      session->answered = std::max(session->answered, number);
      if (error.status != ApiError::Unavailable || session->is_closed) throw;
      if (number < session->requests)
        throw ApiError(ApiError::Conflict, "a newer request took its place");
      if (!is_queued) throw;
    }
  }
}

std::string PreviewSessions::ask(const std::string& id, const std::string& kind,
                                 const Json& request) {
  const std::shared_ptr<Session> session = find(id);
  std::unique_lock lock(session->mutex);
  const std::shared_ptr<Child> worker = session->worker;
  lock.unlock();
  if (!worker) throw ApiError(ApiError::Conflict, "the session has no preview yet");
  return await(*worker, worker->send(kind, request));
}

void PreviewSessions::remove(const std::string& id) {
  const std::shared_ptr<Session> session = find(id);
  const std::scoped_lock lock(mutex_, session->mutex);
  session->is_closed = true;
  if (session->worker) session->worker->kill();
  sessions_.erase(id);
}

void PreviewSessions::remove_all() {
  const std::lock_guard lock(mutex_);
  for (const auto& [id, session] : std::exchange(sessions_, {})) {
    const std::lock_guard own(session->mutex);
    session->is_closed = true;
    if (session->worker) session->worker->kill();
  }
}

}  // namespace headrace::daemon
