#pragma once

#include <filesystem>
#include <string>

#include "daemon/supervisor/site.h"

namespace headrace::daemon {

// What the daemon remembers of a pipeline across its own restarts.
struct PipelineRecord {
  static constexpr int kFormatVersion = 1;
  static constexpr std::size_t kMostRuns = 100;

  // Empty if there is no file. Throws if it is damaged, or from a newer release.
  static PipelineRecord load(const std::filesystem::path& folder);
  void save(const std::filesystem::path& folder) const;

  // Newest first. A failure that only repeats the last is counted there, as `attempts`.
  void add_run(Json run);

  // Null if the rule has no alert.
  Json* alert_of(const std::string& rule);

  bool wanted = false;  // Started, and since then neither stopped nor finished.
  std::string mode;     // As requested; empty for the pipeline's own.
  Parameters parameters;
  std::string source;  // The last that was accepted, which outlives a faulty edit of the file.
  Json history = Json::array();
  // Each has `rule`, `text`, `matches`, `samples` (each a record's JSON, as text), `time`, and
  // `unsent`: indexes of webhooks.
  Json alerts = Json::array();
  bool under_way = false;  // A scheduled run has begun, and goes on after an interruption.
};

}  // namespace headrace::daemon
