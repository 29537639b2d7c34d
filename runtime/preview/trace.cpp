#include "runtime/preview/trace.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "record/count.h"
#include "record/text.h"
#include "runtime/errors/error_records.h"

namespace headrace {
namespace {

void add_changes(const Value& before, const Value& after, const std::string& path, Value& changes,
                 Memory& memory) {
  const auto note = [&](const std::string& where, std::string_view what) {
    changes.add_field(where.empty() ? "/" : where, Value::text(what), memory);
  };
  if (before.is_map() && after.is_map()) {
    for (std::size_t slot = 0; slot < after.items().size(); ++slot) {
      const std::string_view name = after.shape()->name(slot);
      const Value* old = before.field(name);
      if (old == nullptr) {
        note(path + path_step(name), "added");
      } else if (*old != after.items()[slot]) {
        add_changes(*old, after.items()[slot], path + path_step(name), changes, memory);
      }
    }
    for (const std::string_view name : before.shape()->names()) {
      if (after.field(name) == nullptr) note(path + path_step(name), "removed");
    }
  } else if (before.is_list() && after.is_list()) {
    const std::size_t old_size = before.items().size();
    const std::size_t new_size = after.items().size();
    for (std::size_t index = 0; index < std::max(old_size, new_size); ++index) {
      const std::string item = fmt::format("{}[{}]", path, index);
      if (index < old_size && index < new_size) {
        add_changes(before.items()[index], after.items()[index], item, changes, memory);
      } else {
        note(item, index < new_size ? "added" : "removed");
      }
    }
  } else if (before != after) {
    note(path, "changed");
  }
}

// One row of one job, made fit to show.
class RowView {
 public:
  RowView(Job& job, std::uint32_t source, const Redactor* redactor, Memory& memory)
      : job_(job), source_(source), redactor_(redactor), memory_(memory) {
    if (redactor != nullptr) hidden_ = hidden_values_in(job, *redactor, source);
  }

  std::vector<Record> on(std::size_t port) const {
    std::vector<Record> records;
    std::ranges::copy_if(job_.lanes[port], std::back_inserter(records),
                         [&](const Record& record) { return record.source == source_; });
    return records;
  }

  Value shown(const Value& root) const {
    const Value copy = root.copy_into(memory_);
    // With no fields to hide, a redactor still hides secrets from the environment.
    return redactor_ != nullptr ? redactor_->redact(copy, hidden_, memory_)
                                : Redactor().redact(copy, hidden_, memory_);
  }

  Value shown(std::string_view text) const {
    return Value::text(memory_.arena.copy(hidden_.hide_in(text::make_valid(text))));
  }

  Value with_shown_names(const Value& map) const {
    std::vector<std::string_view> names;
    for (const std::string_view name : map.shape()->names()) names.push_back(shown(name).as_text());
    return Value::map(names, map.items(), memory_);
  }

  Value attributes(const Record& record) const {
    Value map = Value::map({}, memory_);
    for (const Attribute& attribute : distinct_attributes(record.attributes)) {
      map.add_field(attribute.name, shown(attribute.value), memory_);
    }
    return map;
  }

 private:
  Job& job_;
  std::uint32_t source_;
  const Redactor* redactor_;
  Memory& memory_;
  HiddenValues hidden_;
};

}  // namespace

HiddenValues hidden_values_in(const Job& job, const Redactor& redactor,
                              std::optional<std::uint32_t> source) {
  if (!redactor.hides_anything()) return {};
  HiddenValues hidden;
  if (source) hidden = redactor.hidden_values({.source = *source}, job.chunk);
  const auto collect = [&](const Record& record) {
    if (source.value_or(record.source) == record.source) redactor.collect(record.root, hidden);
  };
  for (const std::vector<Record>& lane : job.lanes) std::ranges::for_each(lane, collect);
  for (const Rejection& rejection : job.rejections) collect(rejection.record);
  return hidden;
}

Value changes_between(const Value& before, const Value& after, Memory& memory) {
  Value changes = Value::map({}, memory);
  add_changes(before, after, "", changes, memory);
  return changes;
}

Trace::Trace(const Pipeline& pipeline, const Redactor& redactor, std::vector<Job*> jobs,
             bool reveal)
    : pipeline_(pipeline), redactor_(redactor), jobs_(std::move(jobs)), reveal_(reveal) {
  std::size_t rows = 0;
  for (const Job* job : jobs_)
    first_rows_.push_back(std::exchange(rows, rows + job->chunk.batch.spans.size()));
}

Outline Trace::outline(std::size_t port) const {
  Outline outline;
  for (const Job* job : jobs_) {
    absl::flat_hash_set<std::uint64_t> seen;
    for (const Record& record : job->lanes[port]) {
      if (seen.insert(outline_hash(record.root)).second) add_to_outline(record.root, outline);
    }
  }
  return outline;
}

StageCounts Trace::counts(std::size_t stage) const {
  StageCounts sum;
  for (const Job* job : jobs_) sum += job->stages[stage].counts;
  return sum;
}

std::vector<std::size_t> Trace::rows_at(std::size_t stage, bool only_rejected) const {
  std::vector<std::size_t> rows;
  for (std::size_t index = 0; index < jobs_.size(); ++index) {
    const Job& job = *jobs_[index];
    std::vector<bool> reached(job.chunk.batch.spans.size(),
                              stage == 0 && !only_rejected && job.chunk.released_by.empty());
    for (const Rejection& rejection : job.rejections) {
      if (rejection.stage == stage) reached[rejection.record.source] = true;
    }
    // The rows of a stage that holds records are those that come out of it.
    const PipelineStage& at = pipeline_.stages[stage];
    std::vector<std::size_t> ports = at.inputs;
    if (job.stages[stage].counts.held > 0 || job.chunk.released_by == at.name) {
      ports.resize(at.port_count);
      std::iota(ports.begin(), ports.end(), at.first_port);
    }
    for (const std::size_t port : ports) {
      if (only_rejected) break;
      for (const Record& record : job.lanes[port]) reached[record.source] = true;
    }
    for (std::size_t source = 0; source < reached.size(); ++source) {
      if (reached[source]) rows.push_back(first_rows_[index] + source);
    }
  }
  return rows;
}

Value Trace::describe(std::size_t stage, std::size_t row, Memory& memory) const {
  const std::size_t index = std::ranges::upper_bound(first_rows_, row) - first_rows_.begin() - 1;
  Job& job = *jobs_[index];
  const auto source = static_cast<std::uint32_t>(row - first_rows_[index]);
  const RowView view(job, source, reveal_ ? nullptr : &redactor_, memory);
  const PipelineStage& at = pipeline_.stages[stage];

  std::vector<Record> received;
  std::vector<Value> inputs;
  for (const std::size_t port : at.inputs) {
    for (const Record& record : view.on(port)) {
      received.push_back(record);
      inputs.push_back(view.shown(record.root));
    }
  }
  std::vector<Value> outputs;
  std::vector<Value> route;
  for (std::size_t port = 0; port < pipeline_.ports.size(); ++port) {
    const std::vector<Record> records = view.on(port);
    const Value link = Value::text(pipeline_.ports[port].name);
    if (!records.empty()) route.push_back(link);
    if (pipeline_.ports[port].stage != stage) continue;
    for (std::size_t copy = 0; copy < records.size(); ++copy) {
      const Record& record = records[copy];
      const Record& before =
          received.empty() ? record : received[std::min(copy, received.size() - 1)];
      outputs.push_back(Value::map(
          {{"link", link},
           {"record", view.shown(record.root)},
           {"attributes", view.attributes(record)},
           {"changes", view.with_shown_names(changes_between(before.root, record.root, memory))}},
          memory));
    }
  }
  std::vector<Value> errors;
  for (const Rejection& rejection : job.rejections) {
    if (rejection.stage != stage || rejection.record.source != source) continue;
    errors.push_back(Value::map(
        {{"code", Value::text(rejection.code)}, {"message", view.shown(rejection.message)}},
        memory));
  }
  const std::string place = fmt::format("{}:{}", text::make_valid(job.chunk.batch.name_of(source)),
                                        LineCounter(job.chunk).line_of(source));
  return Value::map({{"row", count_value(row)},
                     {"source", Value::text(memory.arena.copy(place))},
                     {"inputs", Value::list(inputs, memory)},
                     {"outputs", Value::list(outputs, memory)},
                     {"errors", Value::list(errors, memory)},
                     {"route", Value::list(route, memory)}},
                    memory);
}

Value Trace::describe_all(std::size_t most_rows, Memory& memory) const {
  std::vector<Value> stages;
  for (const PipelineStage& stage : pipeline_.user_stages()) {
    const std::size_t index = stages.size();
    std::vector<Value> rows;
    for (const std::size_t row : rows_at(index, false)) {
      if (rows.size() == most_rows) break;
      rows.push_back(describe(index, row, memory));
    }
    const StageCounts sum = counts(index);
    stages.push_back(Value::map({{"name", Value::text(stage.name)},
                                 {"type", Value::text(stage.type->info.type)},
                                 {"role", Value::text(role_name(stage.type->role))},
                                 {"in", count_value(sum.in)},
                                 {"out", count_value(sum.out)},
                                 {"errors", count_value(sum.errors)},
                                 {"dropped", count_value(sum.dropped)},
                                 {"rows", Value::list(rows, memory)}},
                                memory));
  }
  return Value::map({{"stages", Value::list(stages, memory)}}, memory);
}

}  // namespace headrace
