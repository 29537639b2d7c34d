#include "runtime/preview/sample.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/json/json_text.h"
#include "runtime/execution/open_stages.h"

namespace headrace {
namespace {

const Attribute* copy_attributes(const Attribute* list, Arena& arena) {
  const Attribute* copy = nullptr;
  for (const Attribute& attribute : distinct_attributes(list))
    copy = with_attribute(copy, attribute.name, attribute.value, arena);
  return copy;
}

// Copies the first `length` bytes of the input, and all that tells where they are from.
void copy_source(const Batch& from, std::size_t length, Batch& to) {
  Arena& arena = to.memory.arena;
  to.input.append(from.input.view().substr(0, length));
  to.source_name = from.source_name;
  to.source_offset = from.source_offset;
  to.source_line = from.source_line;
  to.source_offsets = from.source_offsets;
  to.attributes = copy_attributes(from.attributes, arena);
  for (Message message : from.messages) {
    if (message.payload.offset >= length) break;
    message.payload.length =
        std::min<std::size_t>(message.payload.length, length - message.payload.offset);
    message.source_name = arena.copy(message.source_name);
    message.fault = arena.copy(message.fault);
    message.attributes = copy_attributes(message.attributes, arena);
    to.messages.push_back(message);
  }
}

}  // namespace

Sample Sample::from_origin(const Pipeline& pipeline, std::size_t records) {
  const Environment environment = environment_for(pipeline, {.preview = true});
  const PipelineStage& stage = pipeline.stages[0];
  OpenStages open;
  open.open(stage, {environment, stage.name});
  Sample sample;
  while (sample.rows_ < records && sample.bytes_ < kMaxBytes) {
    Chunk chunk;
    StateChanges ignored;
    StateWriter state(ignored, stage.owner);
    if (stage.origin().read(chunk, state) != Origin::Reading::Chunk) break;
    if (chunk.decoder) chunk.decoder->decode_input(chunk.batch, chunk.decoder_state);
    sample.keep(chunk, records);
  }
  return sample;
}

Sample Sample::from_text(const Reader& reader, std::string_view text, std::size_t records) {
  Chunk chunk;
  chunk.batch.source_name = "pasted text";
  chunk.decoder = reader.read_all(text, chunk.batch);
  Sample sample;
  sample.keep(chunk, records);
  return sample;
}

void Sample::keep(const Chunk& chunk, std::size_t most_rows) {
  const Batch& batch = chunk.batch;
  const std::size_t rows = std::min(batch.spans.size(), most_rows - rows_);
  const std::size_t length =
      rows < batch.spans.size() ? batch.spans[rows].offset : batch.input.size();
  Kept kept{.source = std::make_unique<Batch>(),
            .decoder = chunk.decoder,
            .decoder_state = chunk.decoder_state,
            .from_origin = chunk.decoder ? std::vector<Unreadable>() : batch.unreadable,
            .first_row = rows_,
            .rows = rows};
  copy_source(batch, length, *kept.source);
  chunks_.push_back(std::move(kept));
  rows_ += rows;
  bytes_ += length;
}

void Sample::fill(std::size_t index, Chunk& chunk) const {
  const Kept& kept = chunks_[index];
  Batch& batch = chunk.batch;
  copy_source(*kept.source, kept.source->input.size(), batch);
  for (const Unreadable& piece : kept.from_origin) {
    batch.add_unreadable(batch.input.view(), piece.code, piece.message);
  }
  chunk.decoder = kept.decoder;
  chunk.decoder_state = kept.decoder_state;
  if (chunk.decoder) chunk.decoder->decode_input(batch, chunk.decoder_state);

  for (Record& record : batch.records) {
    for (auto [edit, end] = edits.equal_range(kept.first_row + record.source); edit != end;
         ++edit) {
      const auto& [path, json] = edit->second;
      if (!path.set(record.root, parse_json(json, batch.memory), batch.memory)) {
        throw FormatError(fmt::format("row {} has no place for {}", edit->first, path.text()));
      }
    }
  }
}

}  // namespace headrace
