#include "runtime/preview/sample.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/json/json_text.h"
#include "runtime/execution/open_stages.h"

namespace headrace {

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
    if (chunk.decoder) chunk.decoder->decode(chunk.batch, chunk.decoder_state);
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
  Kept kept{.input = std::string(batch.input.view().substr(0, length)),
            .source_name = batch.source_name,
            .source_offset = batch.source_offset,
            .source_line = batch.source_line,
            .decoder = chunk.decoder,
            .decoder_state = chunk.decoder_state,
            .from_origin = chunk.decoder ? std::vector<Unreadable>() : batch.unreadable,
            .first_row = rows_,
            .rows = rows};
  for (const Attribute& attribute : distinct_attributes(batch.attributes)) {
    kept.attributes.emplace_back(attribute.name, attribute.value);
  }
  chunks_.push_back(std::move(kept));
  rows_ += rows;
  bytes_ += length;
}

void Sample::fill(std::size_t index, Chunk& chunk) const {
  const Kept& kept = chunks_[index];
  Batch& batch = chunk.batch;
  batch.input.append(kept.input);
  batch.source_name = kept.source_name;
  batch.source_offset = kept.source_offset;
  batch.source_line = kept.source_line;
  for (const auto& [name, value] : kept.attributes) {
    batch.attributes = with_attribute(batch.attributes, name, value, batch.memory.arena);
  }
  for (const Unreadable& piece : kept.from_origin) {
    batch.add_unreadable(batch.input.view(), piece.code, piece.message);
  }
  chunk.decoder = kept.decoder;
  chunk.decoder_state = kept.decoder_state;
  if (chunk.decoder) chunk.decoder->decode(batch, chunk.decoder_state);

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
