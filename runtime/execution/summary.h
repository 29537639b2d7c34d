#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "runtime/execution/job.h"
#include "runtime/json.h"

namespace headrace {

// read + created = written + errors + dropped + held
struct Totals {
  std::uint64_t read = 0;
  std::uint64_t created = 0;  // Copies from a fan-out, and records that a script made.
  std::uint64_t written = 0;
  std::uint64_t errors = 0;
  std::uint64_t dropped = 0;
  std::uint64_t merged = 0;  // As in `StageCounts`.
  std::int64_t held = 0;
};

struct ErrorCause {
  std::string stage;
  std::string code;
  std::string message;
  std::string first_source;
  std::uint64_t count = 0;
};

enum class Outcome : std::uint8_t {
  Finished,
  Stopped,     // On request.
  Incomplete,  // It reached the end, but with too many errors or an unreadable file.
  Failed,
};

// What one run has done.
struct Summary {
  explicit Summary(const Pipeline& pipeline);
  void add(const Job& job);

  Totals totals() const;
  // The commonest first.
  std::vector<ErrorCause> commonest_causes(std::size_t most) const;
  Json to_json() const;  // For `dump_exact`.

  const Pipeline* pipeline;
  std::vector<StageCounts> stages;
  std::vector<std::uint64_t> ports;
  std::vector<RuleStatus> rules;
  std::vector<ErrorCause> causes;
  OriginProgress progress;

  Outcome outcome = Outcome::Finished;
  std::string reason;  // For `Incomplete` and `Failed`.
  // What the result covers, or why it was not published.
  std::vector<std::string> notes;
  // The failure came from a disk or a server, so it may pass by itself.
  bool may_pass = false;
  bool is_outage = false;  // A server's, in particular.
  bool started = false;    // Every stage was opened.
  // The counts that hold instead, if the commit under way at the failure did succeed.
  std::shared_ptr<const Summary> if_committed;
  // The pipeline is not the one that read the files that were skipped.
  bool pipeline_changed = false;
  double seconds = 0;
};

}  // namespace headrace
