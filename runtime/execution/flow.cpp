#include "runtime/execution/flow.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "formats/json/json_text.h"
#include "record/scalar.h"
#include "runtime/errors/error_records.h"
#include "runtime/errors/originals.h"
#include "runtime/errors/replay.h"
#include "runtime/execution/holders.h"
#include "runtime/holding/packed_records.h"

namespace headrace {
namespace {

class Stopwatch {
 public:
  explicit Stopwatch(StageCounts& counts) : counts_(counts) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { counts_.nanoseconds += (Clock::now() - start_) / std::chrono::nanoseconds(1); }

 private:
  using Clock = std::chrono::steady_clock;
  StageCounts& counts_;
  Clock::time_point start_ = Clock::now();
};

bool passes(const Record& record, const Guards& guards, Work& work) {
  for (const FieldPath& path : guards.required_fields) {
    if (path.find(record.root) != nullptr) continue;
    work.reject(record, "REQUIRED_FIELD", fmt::format("the field {} is missing", path.text()));
    return false;
  }
  Evaluation& evaluation = work.evaluation;
  evaluation.start(record);
  for (const Expression& precondition : guards.preconditions) {
    if (precondition.evaluate_condition(evaluation) && !evaluation.failed()) continue;
    work.reject(record, "PRECONDITION",
                fmt::format("the precondition {} {}{}", precondition.source(),
                            evaluation.failed() ? "failed: " : "is false", evaluation.error));
    return false;
  }
  return true;
}

void add_event(const Event& event, Batch& batch, std::vector<Record>& lane) {
  Arena& arena = batch.memory.arena;
  const Value root = parse_json(event, batch.memory);
  const Attribute* attributes =
      with_attribute(nullptr, "sdc.event.type", root.field("type")->as_text(), arena);
  attributes = with_attribute(attributes, "sdc.event.version", "1", arena);
  attributes = with_attribute(attributes, "sdc.event.creation_timestamp",
                              std::to_string(now_microseconds() / 1000), arena);
  lane.push_back({root, attributes, batch.add_span(batch.input.view().substr(0, 0))});
}

[[noreturn]] void throw_unwritable(const Rejection& rejection) {
  throw std::runtime_error("an error record cannot be written: " + rejection.message);
}

std::string_view text_field(const Value& map, std::string_view name) {
  return map.field(name)->as_text();
}

}  // namespace

Flow::Flow(const Pipeline& pipeline)
    : pipeline_(pipeline), redactor_(pipeline), narrowing_(pipeline) {
  for (const Rule& rule : pipeline.rules) watches_.emplace_back(rule, redactor_);
  for (const PipelineStage& stage : pipeline.stages)
    may_refuse_ |= stage.instance && stage.instance->traits.may_refuse;
}

void Flow::decode(Job& job) const {
  const Stopwatch stopwatch(job.stages[0].counts);
  Chunk& chunk = job.chunk;
  for (const auto& [port, event] : job.events) add_event(event, chunk.batch, job.lanes[port]);
  const std::optional<std::size_t> port = pipeline_.event_port(0);
  const auto add_own = [&](const std::vector<Event>& events) {
    for (const Event& event : events) {
      if (port) add_event(event, chunk.batch, job.lanes[*port]);
    }
  };
  add_own(chunk.events_before);
  if (chunk.decoder) narrowing_.decode(job);
  add_own(chunk.events_after);
}

void Flow::run_origin(Job& job) const {
  Batch& batch = job.chunk.batch;
  StageCounts& counts = job.stages[0].counts;
  counts.out = batch.records.size();
  counts.errors = batch.unreadable.size();
  counts.dropped = batch.empty_rows;
  counts.in = counts.out + counts.errors + counts.dropped;
  for (Unreadable& piece : batch.unreadable) {
    job.rejections.push_back({{Value(), batch.attributes_of(piece.source), piece.source},
                              0,
                              piece.code,
                              std::move(piece.message),
                              true});
  }
  // The replayed original of a released record waits for its holder's turn.
  if (job.chunk.released_by.empty()) job.lanes[0].swap(batch.records);
  finish_lanes(job, 0);
}

void Flow::gather_input(Job& job, std::size_t index) const {
  std::vector<Record>& input = job.stages[index].input;
  std::span<const std::size_t> ports = pipeline_.stages[index].inputs;
  std::vector<std::size_t> allowed;
  if (!job.chunk.only_through.empty()) {
    const ReplayRoute route(pipeline_, job.chunk.only_through);
    for (const std::size_t port : ports) {
      if (route.allows(pipeline_.ports[port].stage, index)) allowed.push_back(port);
    }
    ports = allowed;
    for (const std::size_t port : pipeline_.stages[index].inputs) {
      if (!std::ranges::contains(allowed, port))
        job.stages[index].counts.dropped += job.lane_counts[port];
    }
  }
  if (ports.size() == 1 && pipeline_.ports[ports[0]].readers == 1 && !job.keep_lanes) {
    input.swap(job.lanes[ports[0]]);
    return;
  }
  // Merging restores source order; copies of one record keep the order of `inputs`.
  thread_local std::vector<Record> merged;
  for (const std::size_t port : ports) {
    std::vector<Record>& lane = job.lanes[port];
    if (ports.size() > 1 && !std::ranges::is_sorted(lane, {}, &Record::source)) {
      std::ranges::stable_sort(lane, {}, &Record::source);
    }
    merged.clear();
    merged.reserve(input.size() + lane.size());
    std::ranges::merge(input, lane, std::back_inserter(merged), {}, &Record::source,
                       &Record::source);
    input.swap(merged);
  }
}

void Flow::run_stage(Job& job, std::size_t index) const {
  if (index == 0) return run_origin(job);
  const PipelineStage& stage = pipeline_.stages[index];
  StageCounts& counts = job.stages[index].counts;
  const Stopwatch stopwatch(counts);
  if (!stage.sound) return gather_input(job, index);
  if (stage.instance->traits.holds) {
    emit_released(job, index);
  } else {
    process(job, index);
    if (counts.out + counts.errors + counts.dropped < counts.in)
      throw std::logic_error(fmt::format("the stage '{}' lost track of a record", stage.name));
    if (stage.instance->traits.ordered && job.checkpoint) {
      StateWriter state(job.changes, stage.owner);
      stage.processor().save(state);
    }
  }
  finish_lanes(job, index);
}

void Flow::hold(Job& job, std::size_t index, const Environment& environment) const {
  const PipelineStage& stage = pipeline_.stages[index];
  if (!stage.sound || !stage.instance->traits.holds) return;
  StageCounts& counts = job.stages[index].counts;
  const Stopwatch stopwatch(counts);
  Holder& holder = holder_of(stage);
  process(job, index);
  counts.held = static_cast<std::int64_t>(counts.in - counts.out - counts.errors - counts.dropped);
  holder.advance();
  if (job.chunk.released_by == stage.name && !job.chunk.decoder) {
    const auto released = holder.release(job.chunk.batch.input, environment.chunk_bytes);
    counts.held -= static_cast<std::int64_t>(released.held);
    counts.dropped += counts.merged = released.merged;
  }
  if (!job.checkpoint) return;
  StateWriter state(job.changes, stage.owner);
  holder.save(state);
  if (std::vector<std::filesystem::path> spent = holder.take_spent_files(); !spent.empty()) {
    job.chunk.actions.after_checkpoint.emplace_back([files = environment.files, spent] {
      for (const std::filesystem::path& path : spent) files->remove(path);
      files->sync_folder(spent[0].parent_path());
    });
  }
}

void Flow::emit_released(Job& job, std::size_t index) const {
  const PipelineStage& stage = pipeline_.stages[index];
  Chunk& chunk = job.chunk;
  if (chunk.released_by != stage.name) return;
  if (!chunk.decoder) {
    chunk.decoder = packed_record_decoder();
    chunk.decoder->decode_input(chunk.batch, 0);
  }
  std::vector<Record>& lane = job.lanes[stage.first_port];
  lane.insert(lane.end(), chunk.batch.records.begin(), chunk.batch.records.end());
  job.stages[index].counts.out += chunk.batch.records.size();
}

void Flow::process(Job& job, std::size_t index) const {
  const PipelineStage& stage = pipeline_.stages[index];
  StageCounts& counts = job.stages[index].counts;
  gather_input(job, index);

  const auto outputs = std::span(job.lanes).subspan(stage.first_port, stage.port_count);
  const std::optional<std::size_t> events = pipeline_.event_port(index);
  Work work(job, index, outputs, redactor_, events ? &job.lanes[*events] : nullptr);
  const std::size_t first_rejection = job.rejections.size();
  counts.in = work.records().size() + counts.dropped;
  if (!stage.guards.required_fields.empty() || !stage.guards.preconditions.empty()) {
    std::erase_if(work.records(),
                  [&](const Record& record) { return !passes(record, stage.guards, work); });
  }
  if (stage.type->role == Role::Destination) {
    stage.destination().prepare(work);
  } else if (!work.records().empty()) {
    stage.processor().process(work);
  }

  counts.dropped += work.dropped();
  count_rejections(job, index, first_rejection);
  for (const std::vector<Record>& lane : outputs) counts.out += lane.size();
  if (stage.type->role == Role::Destination)
    counts.out = counts.in - counts.errors - counts.dropped;
}

// Those of the job's rejections from `first` on are this stage's.
void Flow::count_rejections(Job& job, std::size_t index, std::size_t first) const {
  StageCounts& counts = job.stages[index].counts;
  const bool discard = pipeline_.stages[index].guards.on_error == OnError::Discard;
  (discard ? counts.dropped : counts.errors) += job.rejections.size() - first;
  if (discard) job.rejections.resize(first);
}

void Flow::finish_lane(Job& job, std::size_t port) const {
  std::vector<Record>& lane = job.lanes[port];
  job.lane_counts[port] = lane.size();
  if (pipeline_.ports[port].readers > 1 || job.keep_lanes) {
    for (Record& record : lane) record.share();
  }
  for (std::size_t rule = 0; rule < watches_.size(); ++rule) {
    if (watches_[rule].rule().port == port)
      watches_[rule].look_at(lane, job.chunk, job.findings[rule]);
  }
}

void Flow::finish_lanes(Job& job, std::size_t index) const {
  const PipelineStage& stage = pipeline_.stages[index];
  for (std::size_t port = 0; port < stage.port_count; ++port)
    finish_lane(job, stage.first_port + port);
  if (const auto port = pipeline_.event_port(index)) finish_lane(job, *port);
  job.stages[index].done_at = std::chrono::steady_clock::now();
}

void Flow::keep_originals(Job& job) const {
  std::vector<bool> delivered(job.chunk.batch.spans.size());
  for (std::size_t index = 0; index < pipeline_.error_stage(); ++index) {
    const StageCounts& counts = job.stages[index].counts;
    const bool is_destination = pipeline_.stages[index].type->role == Role::Destination;
    if (is_destination ? counts.out == 0 : counts.held <= 0) continue;
    // Its input also holds the records that it rejected itself.
    std::vector<std::uint32_t> taken(delivered.size());
    for (const Record& record : job.stages[index].input) ++taken[record.source];
    for (const Rejection& rejection : job.rejections) {
      if (rejection.stage == index) taken[rejection.record.source] = 0;
    }
    for (const Record& record : job.stages[index].input) {
      if (taken[record.source] > 0) delivered[record.source] = true;
    }
  }
  OriginalsWriter originals(job.chunk, job.stages[pipeline_.spool_stage()].input);
  std::vector<Value> stages;
  for (auto next = job.rejections.begin(); next != job.rejections.end();) {
    const std::uint32_t source = next->record.source;
    stages.clear();
    for (; next != job.rejections.end() && next->record.source == source; ++next) {
      const std::vector<std::string>& route = job.chunk.only_through;
      if (!route.empty() && !ReplayRoute(pipeline_, route).follows(next->stage)) {
        // It was rejected on its way there, so the next replay takes the same route.
        for (const std::string& name : route) stages.push_back(Value::text(name));
      } else if (delivered[source] || !route.empty()) {
        stages.push_back(Value::text(pipeline_.stages[next->stage].name));
      }
    }
    originals.add(source, stages);
  }
  originals.finish();
}

void Flow::collect_errors(Job& job) const {
  const auto source_of = [](const Rejection& rejection) { return rejection.record.source; };
  if (!std::ranges::is_sorted(job.rejections, {}, source_of))
    std::ranges::stable_sort(job.rejections, {}, source_of);
  narrowing_.widen_rejections(job);
  std::vector<Record>& errors = job.stages[pipeline_.error_stage()].input;
  ErrorRecords maker(job.chunk, redactor_);
  for (const Rejection& rejection : job.rejections) {
    errors.push_back(maker.error_record(rejection, pipeline_.stages[rejection.stage].name));
  }
  if (!job.rejections.empty()) keep_originals(job);

  const std::size_t rejected = job.rejections.size();
  for (const std::size_t index : {pipeline_.error_stage(), pipeline_.spool_stage()}) {
    if (!pipeline_.stages[index].sound || !pipeline_.stages[index].instance) continue;
    Work work(job, index, {}, redactor_);
    pipeline_.stages[index].destination().prepare(work);
  }
  if (job.rejections.size() > rejected) throw_unwritable(job.rejections.back());
}

void Flow::write(Job& job, std::size_t index) const {
  const Stopwatch stopwatch(job.stages[index].counts);
  Work work(job, index, {}, redactor_);
  pipeline_.stages[index].destination().write(work);
}

// An error record that a server refuses, as too large for one, goes without its `record`.
void Flow::write_errors(Job& job) const {
  const std::size_t index = pipeline_.error_stage();
  const std::size_t first = job.rejections.size();
  write(job, index);
  if (job.rejections.size() == first) return;

  std::vector<Record> bare;
  for (Rejection& refused : std::span(job.rejections).subspan(first)) {
    bare.push_back(refused.record.share());
    bare.back().root.set_field(std::string_view("record"), Value(), job.chunk.batch.memory);
  }
  job.rejections.resize(first);
  bare.swap(job.stages[index].input);
  Work work(job, index, {}, redactor_);
  pipeline_.stages[index].destination().prepare(work);
  write(job, index);
  bare.swap(job.stages[index].input);
  if (job.rejections.size() > first) throw_unwritable(job.rejections.back());
}

void Flow::deliver(Job& job) {
  const auto stops = [&](const Rejection& rejection) {
    return pipeline_.stages[rejection.stage].guards.on_error == OnError::Stop;
  };
  const auto write_users = [&](bool to_servers) {
    for (std::size_t index = 0; index < pipeline_.error_stage(); ++index) {
      const PipelineStage& stage = pipeline_.stages[index];
      if (stage.type->role != Role::Destination || stage.instance->traits.may_refuse != to_servers)
        continue;
      const std::size_t first = job.rejections.size();
      write(job, index);
      job.stages[index].counts.out -= job.rejections.size() - first;
      count_rejections(job, index, first);
    }
  };
  if (may_refuse_) {
    if (std::ranges::none_of(job.rejections, stops)) write_users(true);
    collect_errors(job);
  }
  // Here and not in the stage, so that it is the first such record that stops the run.
  for (std::size_t at = 0; at < job.rejections.size(); ++at) {
    if (!stops(job.rejections[at])) continue;
    const PipelineStage& stage = pipeline_.stages[job.rejections[at].stage];
    const Value& error = job.stages[pipeline_.error_stage()].input[at].root;
    throw std::runtime_error(fmt::format("'{}' has `on_error: stop`, and rejected {}: {}",
                                         stage.name, text_field(error, "source"),
                                         text_field(error, "message")));
  }
  write_users(false);
  write_errors(job);
  write(job, pipeline_.spool_stage());
  for (std::size_t rule = 0; rule < watches_.size(); ++rule)
    watches_[rule].add(job, job.findings[rule]);
}

}  // namespace headrace
