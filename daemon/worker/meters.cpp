#include "daemon/worker/meters.h"

#include <algorithm>

#include "runtime/pipeline/pipeline.h"

namespace headrace::daemon {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kLatencyBatches = 512;
constexpr auto kRateWindow = 3s;

}  // namespace

void Meters::Latencies::add(std::chrono::nanoseconds time) {
  seconds_.resize(std::min(added_ + 1, kLatencyBatches));
  seconds_[added_++ % kLatencyBatches] = std::chrono::duration<float>(time).count();
}

Json Meters::Latencies::percentiles() const {
  std::vector<float> sorted = seconds_;
  std::ranges::sort(sorted);
  const auto at = [&](std::size_t percent) {
    return sorted.empty() ? 0 : sorted[sorted.size() * percent / 100];
  };
  return {{"p50", at(50)}, {"p95", at(95)}, {"p99", at(99)}};
}

Meters::Meters(const Pipeline& pipeline)
    : summary_(pipeline),
      marks_{{start_, summary_.stages, summary_.ports}},
      stage_times_(summary_.stages.size()),
      link_times_(summary_.ports.size()) {}

void Meters::add(const Job& job, const Summary& summary) {
  const Clock::time_point now = Clock::now();
  if (now - marks_.back().time >= 250ms) marks_.push_back({now, summary_.stages, summary_.ports});
  while (marks_.size() > 1 && now - marks_[1].time >= kRateWindow) marks_.pop_front();
  summary_ = summary;
  for (std::size_t stage = 0; stage < stage_times_.size(); ++stage) {
    const StageCounts& counts = job.stages[stage].counts;
    if (counts.in > 0) stage_times_[stage].add(std::chrono::nanoseconds(counts.nanoseconds));
  }
  for (std::size_t port = 0; port < link_times_.size(); ++port) {
    if (job.lane_counts[port] == 0) continue;
    link_times_[port].add(job.stages[summary.pipeline->ports[port].stage].done_at - job.read_at);
  }
}

Json Meters::to_json() const {
  const Clock::time_point now = Clock::now();
  const Mark& then = marks_.front();
  const double seconds = std::max(std::chrono::duration<double>(now - then.time).count(), 1e-3);
  const auto rate = [&](std::uint64_t count, std::uint64_t before) {
    return static_cast<double>(count - before) / seconds;
  };
  const Pipeline& pipeline = *summary_.pipeline;

  Json json = summary_.to_json();
  json.erase("outcome");
  json.erase("alerts");
  json["seconds"] = std::chrono::duration<double>(now - start_).count();
  json["rate"] = rate(summary_.stages[0].in, then.stages[0].in);
  for (std::size_t index = 0; index < stage_times_.size(); ++index) {
    Json& stage = json["stages"][pipeline.stages[index].name];
    stage["rate"] = rate(summary_.stages[index].in, then.stages[index].in);
    stage["latency"] = stage_times_[index].percentiles();
  }
  for (std::size_t port = 0; port < link_times_.size(); ++port) {
    json["links"][pipeline.ports[port].name] = {
        {"records", summary_.ports[port]},
        {"rate", rate(summary_.ports[port], then.ports[port])},
        {"latency", link_times_[port].percentiles()}};
  }
  return json;
}

}  // namespace headrace::daemon
