#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "daemon/api/routes.h"
#include "daemon/supervisor/supervisor.h"

namespace headrace::daemon {
namespace {

std::string label(std::string_view name, const std::string& value) {
  return fmt::format("{}=\"{}\"", name,
                     absl::StrReplaceAll(value, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}}));
}

// The format wants each metric's lines together.
class Exposition {
 public:
  void add(const std::string& metric, std::string_view help, const std::string& labels,
           const Json& value) {
    std::string& lines = by_metric_[metric];
    if (lines.empty()) {
      lines = fmt::format("# HELP headrace_{0} {1}\n# TYPE headrace_{0} {2}\n", metric, help,
                          metric.ends_with("_total") ? "counter" : "gauge");
    }
    lines += fmt::format("headrace_{}{{{}}} {}\n", metric, labels, dump(value));
  }

  void add_latency(const std::string& metric, std::string_view help, const std::string& labels,
                   const Json& latency) {
    for (const auto& [percentile, seconds] : latency.items()) {
      add(metric, help, labels + ',' + label("percentile", percentile.substr(1)), seconds);
    }
  }

  std::string text() const {
    std::string all;
    for (const auto& [metric, lines] : by_metric_) all += lines;
    return all;
  }

 private:
  std::map<std::string, std::string> by_metric_;
};

void add_pipeline(Supervised& pipeline, Exposition& out) {
  const Json status = pipeline.status();
  const Json metrics = pipeline.metrics();
  const std::string own = label("pipeline", pipeline.name());
  out.add("pipeline_running", "1 while the pipeline runs.", own,
          status.at("state") == "running" ? 1 : 0);
  out.add("pipeline_state", "1 for the pipeline's state.",
          own + ',' + label("state", status.at("state")), 1);
  out.add("alerts", "Alerts that nobody has dismissed.", own, status.at("alerts").size());
  out.add("records_read_total", "Records read in this run.", own, metrics.at("read"));
  out.add("records_written_total", "Records written in this run.", own, metrics.at("written"));
  out.add("records_rejected_total", "Error records of this run.", own, metrics.at("errors"));
  out.add("records_dropped_total", "Records dropped on purpose in this run.", own,
          metrics.at("dropped"));
  for (const auto& [name, stage] : metrics.at("stages").items()) {
    const std::string labels = own + ',' + label("stage", name);
    for (const char* count : {"in", "out", "errors", "dropped"}) {
      out.add("stage_records_total", "Records at a stage, by what became of them.",
              labels + ',' + label("count", count), stage.at(count));
    }
    out.add("stage_busy_seconds_total", "Time spent in a stage, on all threads.", labels,
            stage.at("seconds"));
    out.add_latency("stage_batch_seconds", "What recent batches spent in a stage.", labels,
                    stage.at("latency"));
  }
  for (const auto& [name, link] : metrics.at("links").items()) {
    const std::string labels = own + ',' + label("link", name);
    out.add("link_records_total", "Records that crossed a link.", labels, link.at("records"));
    out.add_latency("link_latency_seconds", "From reading a batch until it crossed a link.", labels,
                    link.at("latency"));
  }
}

}  // namespace

std::string prometheus_text(Supervisor& supervisor) {
  Exposition out;
  for (const auto& pipeline : supervisor.all()) add_pipeline(*pipeline, out);
  return out.text();
}

}  // namespace headrace::daemon
