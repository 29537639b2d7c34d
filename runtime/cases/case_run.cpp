#include "runtime/cases/case_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "record/text.h"
#include "runtime/cases/stand_in.h"
#include "runtime/pipeline/links.h"

namespace headrace::cases {
namespace {

std::size_t find_stage(const Mention& mention, const Pipeline& pipeline) {
  const std::string name = mention.name.substr(0, mention.name.find('.'));
  std::vector<std::string> names;
  for (const PipelineStage& stage : pipeline.user_stages()) {
    if (stage.name == name) return names.size();
    names.push_back(stage.name);
  }
  const std::string hint = text::suggest(name, names);
  throw CaseError(
      mention.offset, fmt::format("there is no stage '{}'", name),
      hint.empty() ? fmt::format("The pipeline has: {}.", fmt::join(names, ", ")) : hint);
}

const Attribute* with_all(const Attribute* list, const Texts& attributes, Arena& arena) {
  for (const auto& [name, value] : attributes) list = with_attribute(list, name, value, arena);
  return list;
}

void fill(const Case& test, const Origin& origin, Chunk& chunk) {
  Batch& batch = chunk.batch;
  batch.source_name = "the case";
  batch.attributes = with_all(nullptr, test.attributes, batch.memory.arena);
  if (test.text) chunk.decoder = origin.reader()->read_all(*test.text, batch);
  for (const InputRecord& record : test.records) {
    batch.add_record(record.root.copy_into(batch.memory), batch.input.view());
    batch.records.back().attributes =
        with_all(batch.attributes, record.attributes, batch.memory.arena);
  }
}

// By address where there is one, because a record with an undefined number does not equal itself.
bool is_same(const Value& a, const Value& b) {
  return a.is_container() && b.is_container() ? a.items().data() == b.items().data() : a == b;
}

std::vector<Rejection> rejections_at(const Job& job, std::size_t stage) {
  std::vector<Rejection> found;
  for (const Rejection& rejection : job.rejections) {
    if (rejection.stage == stage) found.push_back(rejection);
  }
  std::ranges::stable_sort(found, {}, [](const Rejection& one) { return one.record.source; });
  return found;
}

std::vector<Record> taken_by(const Job& job, std::size_t destination) {
  const std::vector<Rejection> rejected = rejections_at(job, destination);
  std::vector<Record> taken = job.stages[destination].input;
  std::erase_if(taken, [&](const Record& record) {
    return std::ranges::any_of(
        std::ranges::equal_range(rejected, record.source, {},
                                 [](const Rejection& one) { return one.record.source; }),
        [&](const Rejection& one) { return is_same(one.record.root, record.root); });
  });
  return taken;
}

}  // namespace

Spot locate(const Expectation& expectation, const Pipeline& pipeline) {
  const Mention& at = expectation.at;
  Spot spot{.stage = find_stage(at, pipeline)};
  const PipelineStage& stage = pipeline.stages[spot.stage];
  const bool names_output = at.name != stage.name;
  if (names_output && (expectation.errors || expectation.dropped)) {
    throw CaseError(at.offset, "`errors` and `dropped` belong to a stage, not to an output",
                    fmt::format("Give them under '{}'.", stage.name));
  }
  const bool is_about_records = expectation.records || expectation.count;
  if (!names_output && (!is_about_records || stage.type->role == Role::Destination)) return spot;
  try {
    const std::size_t port = find_port(pipeline, at.name);
    if (pipeline.ports[port].carries_events) throw CaseError(at.offset, "a case has no events");
    spot.port = port;
  } catch (const SyntaxError& error) {
    throw CaseError(at.offset, error.what(), error.hint);
  }
  return spot;
}

CaseRun::CaseRun(Pipeline pipeline, const Case& test) : pipeline_(std::move(pipeline)) {
  for (const Expectation& expectation : test.expectations) locate(expectation, pipeline_);
  place_stand_ins(test);
  // A discarded record leaves no trace, which is needed to tell what a destination took.
  for (PipelineStage& stage : pipeline_.stages)
    discards_.push_back(std::exchange(stage.guards.on_error, OnError::Error) == OnError::Discard);
  preview_ = std::make_unique<Preview>(pipeline_, 1, [&](std::size_t /*index*/, Chunk& chunk) {
    fill(test, pipeline_.stages[0].origin(), chunk);
  });
}

void CaseRun::place_stand_ins(const Case& test) {
  std::vector<bool> replaced(pipeline_.stages.size());
  for (const auto& [mention, answers] : test.stand_ins) {
    const std::size_t index = find_stage(mention, pipeline_);
    PipelineStage& stage = pipeline_.stages[index];
    if (mention.name != stage.name || stage.type->role != Role::Processor || stage.port_count != 1)
      throw CaseError(mention.offset, "only a processor with one output can have a stand-in");
    replace_with_stand_in(stage, answers);
    replaced[index] = true;
  }
  for (std::size_t index = 0; index < replaced.size(); ++index) {
    if (!replaced[index] && pipeline_.stages[index].instance->traits.asks_server)
      replace_with_stand_in(pipeline_.stages[index], {});
  }
}

HiddenValues CaseRun::hidden_values(std::optional<std::uint32_t> source) const {
  // Any later job is of records that a stage held, which all came from the first.
  return hidden_values_in(*preview_->jobs()[0], redactor(),
                          preview_->jobs().size() == 1 ? source : std::nullopt);
}

std::vector<Rejection> CaseRun::errors(std::size_t stage) const {
  std::vector<Rejection> found;
  for (const auto& job : preview_->jobs()) {
    if (!discards_[stage]) std::ranges::move(rejections_at(*job, stage), std::back_inserter(found));
  }
  return found;
}

std::size_t CaseRun::dropped(std::size_t stage) const {
  const StageCounts counts = preview_->trace(true).counts(stage);
  return counts.dropped - counts.merged + (discards_[stage] ? counts.errors : 0);
}

std::vector<Record> CaseRun::records(const Spot& spot) const {
  std::vector<Record> found;
  for (const auto& job : preview_->jobs()) {
    std::ranges::copy(spot.port ? job->lanes[*spot.port] : taken_by(*job, spot.stage),
                      std::back_inserter(found));
  }
  return found;
}

}  // namespace headrace::cases
