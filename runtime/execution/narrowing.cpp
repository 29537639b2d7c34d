#include "runtime/execution/narrowing.h"

#include <algorithm>

#include "runtime/pipeline/pipeline.h"
#include "runtime/stage/field_use.h"

namespace headrace {
namespace {

// False if that is not known.
bool add_names_read(const PipelineStage& stage, std::vector<FieldName>& names) {
  if (!stage.sound || !stage.instance->traits.fields.reads) return false;
  std::vector<FieldPath> paths = *stage.instance->traits.fields.reads;
  paths.append_range(stage.guards.required_fields);
  for (const Expression& condition : stage.guards.preconditions)
    paths.append_range(condition.fields_read());
  for (const FieldPath& path : paths) {
    const std::optional<std::string> name = first_name(path);
    if (!name) return false;
    names.emplace_back(*name);
  }
  return true;
}

}  // namespace

Narrowing::Narrowing(const Pipeline& pipeline) : takes_origins_(pipeline.stages.size()) {
  if (!pipeline.problems.empty()) return;
  std::vector<bool> carries(pipeline.ports.size());
  const auto carries_origins = [&](std::size_t port) -> bool { return carries.at(port); };
  std::vector<FieldName> names;
  carries.at(0) = true;
  for (std::size_t index = 1; index < pipeline.error_stage(); ++index) {
    const PipelineStage& stage = pipeline.stages[index];
    if (std::ranges::none_of(stage.inputs, carries_origins)) continue;
    if (!std::ranges::all_of(stage.inputs, carries_origins) || !add_names_read(stage, names))
      return;
    takes_origins_[index] = true;
    for (std::size_t output = 0; output < stage.port_count; ++output)
      carries[stage.first_port + output] = !drops_others(stage.instance->traits.fields, output);
  }
  // A rule may look at any field, and keeps whole records as samples.
  for (const Rule& rule : pipeline.rules) {
    const bool sees_records = rule.kind == Rule::Kind::Data || rule.kind == Rule::Kind::Drift;
    if (sees_records && carries_origins(rule.port)) return;
  }
  names_ = std::move(names);
}

void Narrowing::decode(Job& job) const {
  Chunk& chunk = job.chunk;
  if (names_ && !job.keep_lanes) {
    job.is_narrow = chunk.decoder->decode_only(*names_, chunk.batch, chunk.decoder_state);
  } else {
    chunk.decoder->decode_input(chunk.batch, chunk.decoder_state);
  }
}

void Narrowing::widen_rejections(Job& job) const {
  if (!job.is_narrow) return;
  thread_local Batch whole;
  for (Rejection& rejection : job.rejections) {
    if (!takes_origins_[rejection.stage]) continue;
    whole.reset();
    job.chunk.decoder->decode_again(job.chunk.batch, rejection.record.source, whole);
    rejection.record.root = whole.records.at(0).root.copy_into(job.chunk.batch.memory);
  }
}

}  // namespace headrace
