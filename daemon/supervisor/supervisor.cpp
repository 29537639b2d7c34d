#include "daemon/supervisor/supervisor.h"

#include <fmt/format.h>
#include <malloc.h>

#include "daemon/protocol/api_error.h"
#include "daemon/supervisor/webhooks.h"

namespace headrace::daemon {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

void repeat(const std::stop_token& leaving, std::chrono::milliseconds interval,
            const std::function<void()>& action) {
  std::mutex mutex;
  std::condition_variable_any sleep;
  std::unique_lock lock(mutex);
  while (!sleep.wait_for(lock, leaving, interval, [&] { return leaving.stop_requested(); })) {
    try {
      action();
    } catch (const std::exception& error) {
      log(Level::Error, "daemon", error.what());
    }
  }
}

Supervisor::Supervisor(const Site& site) : site_(site) {
  // The daemon's many threads mostly wait. Given a heap each, which keeps the most that it ever
  // held, they would make it grow for hundreds of reloads.
  ::mallopt(M_ARENA_MAX, 2);
  add_new_files();
  // One that was running goes on even if its file is gone.
  for (const fs::path& folder : fs::directory_iterator(site.state())) {
    if (Site::is_valid_name(folder.filename().native()) && is_directory(folder))
      entry_of(folder.filename());
  }
  follow_changes();
  watcher_ = std::jthread([this](const std::stop_token& leaving) {
    repeat(leaving, 400ms, [this] { follow_changes(); });
  });
  sender_ = std::jthread([this](const std::stop_token& leaving) {
    WebhookSender sender;
    repeat(leaving, 250ms, [&] {
      std::unique_lock lock(mutex_);
      const std::map<std::string, Entry> entries = entries_;
      lock.unlock();
      for (const auto& [name, entry] : entries) {
        if (!leaving.stop_requested()) sender.serve(*entry.pipeline);
      }
    });
  });
}

Supervisor::~Supervisor() { begin_shutdown(); }

void Supervisor::begin_shutdown() {
  const std::lock_guard lock(mutex_);
  leaving_ = true;
  for (const auto& [name, entry] : entries_) entry.pipeline->begin_shutdown();
}

// Empty if there is no such file.
Supervisor::Stamp Supervisor::stamp_of(const std::string& name) const {
  const fs::path file = site_.file_of(name);
  std::error_code missing;
  const Stamp stamp{fs::last_write_time(file, missing), fs::file_size(file, missing)};
  return missing ? Stamp() : stamp;
}

Supervisor::Entry& Supervisor::entry_of(const std::string& name) {
  if (const auto known = entries_.find(name); known != entries_.end()) return known->second;
  if (leaving_) throw ApiError(ApiError::Unavailable, "the daemon is shutting down");
  const Stamp stamp = stamp_of(name);
  return entries_[name] = {std::make_shared<Supervised>(site_, name), stamp, stamp};
}

void Supervisor::add_new_files() {
  std::error_code ignored;
  for (const fs::directory_entry& file : fs::directory_iterator(site_.pipelines(), ignored)) {
    const std::string name = file.path().stem();
    if (file.path().extension() == ".yaml" && !leaving_ && Site::is_valid_name(name) &&
        file.is_regular_file(ignored))
      entry_of(name);
  }
}

void Supervisor::follow_changes() {
  const std::lock_guard lock(mutex_);
  add_new_files();
  for (auto next = entries_.begin(); next != entries_.end();) {
    auto& [name, entry] = *next;
    const Stamp stamp = stamp_of(name);
    // Only once it has stayed the same for a round: half a file may be a valid pipeline too.
    if (std::exchange(entry.seen, stamp) == stamp && std::exchange(entry.loaded, stamp) != stamp)
      entry.pipeline->reload();
    const bool is_gone = stamp == Stamp() && entry.loaded == stamp && !entry.pipeline->is_active();
    next = is_gone ? entries_.erase(next) : std::next(next);
  }
}

std::vector<std::shared_ptr<Supervised>> Supervisor::all() {
  const std::lock_guard lock(mutex_);
  add_new_files();
  std::vector<std::shared_ptr<Supervised>> pipelines;
  pipelines.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) pipelines.push_back(entry.pipeline);
  return pipelines;
}

std::shared_ptr<Supervised> Supervisor::find(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (!entries_.contains(name) && stamp_of(name) == Stamp()) {
    throw ApiError(ApiError::NotFound, fmt::format("there is no pipeline '{}'", name));
  }
  return entry_of(name).pipeline;
}

void Supervisor::save(const std::string& name, const std::string& source,
                      const std::string& revision) {
  if (source.size() > Document::kMaxBytes) {
    throw ApiError(ApiError::TooLarge,
                   fmt::format("a pipeline is at most {} bytes", Document::kMaxBytes));
  }
  const std::lock_guard lock(mutex_);
  const fs::path file = site_.file_of(name);
  const std::string present =
      exists(file) ? revision_of(read_file(file, Document::kMaxBytes + 1)) : "";
  if (present != revision) {
    throw ApiError(ApiError::Conflict,
                   revision.empty()
                       ? "the pipeline exists; give the `revision` that you mean to replace"
                       : "someone else has changed the pipeline since you read it",
                   {{"revision", present}});
  }
  FileSystem::real().replace_file(fs::weakly_canonical(file), source, Access::Shared);
  Entry& entry = entry_of(name);
  entry.loaded = entry.seen = stamp_of(name);
  entry.pipeline->reload();
}

}  // namespace headrace::daemon
