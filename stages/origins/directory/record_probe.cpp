#include "stages/origins/directory/record_probe.h"

namespace headrace::source {

bool RecordProbe::finds_one_in(const Chunk& chunk) {
  if (!chunk.decoder) return false;
  const std::string_view text = chunk.batch.input.view();
  // The first record is nearly always enough.
  for (std::size_t size = 256; size < text.size(); size *= 8) {
    const Cut cut = chunk.decoder->cut(text.substr(0, size), chunk.decoder_state, Ending::More);
    if (cut.kind == Cut::Records && decodes_to_a_record(text.substr(0, cut.length), chunk))
      return true;
  }
  return decodes_to_a_record(text, chunk);
}

bool RecordProbe::decodes_to_a_record(std::string_view text, const Chunk& chunk) {
  if (text.empty()) return false;
  trial_.reset();
  trial_.input.append(text);
  chunk.decoder->decode_input(trial_, chunk.decoder_state);
  return !trial_.records.empty();
}

}  // namespace headrace::source
