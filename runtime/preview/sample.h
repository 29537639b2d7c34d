#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "runtime/pipeline/pipeline.h"

namespace headrace {

// The first records of an origin, kept as bytes so that a preview can run on them many times.
class Sample {
 public:
  static constexpr std::size_t kMaxRecords = 100'000;
  static constexpr std::size_t kMaxBytes = 256'000'000;

  // From the very start of the input, whatever earlier runs have read. It moves no position.
  static Sample from_origin(const Pipeline& pipeline, std::size_t records);
  // Throws `FormatError`.
  static Sample from_text(const Reader& reader, std::string_view text, std::size_t records);

  std::size_t chunk_count() const { return chunks_.size(); }
  // Decodes one chunk into `chunk`, which is empty, with the edits applied.
  void fill(std::size_t index, Chunk& chunk) const;

  struct Edit {
    FieldPath path;
    std::string json;  // The new value.
  };
  // By row. Rows count from 0, across all chunks.
  std::multimap<std::size_t, Edit> edits;
  std::size_t rows() const { return rows_; }

 private:
  struct Kept {
    std::unique_ptr<Batch> source;  // The input and where it is from, with no records.
    std::shared_ptr<const Decoder> decoder;
    DecoderState decoder_state;
    std::vector<Unreadable> from_origin;  // What the origin itself rejected.
    std::size_t first_row;
    std::size_t rows;
  };

  // `chunk` is decoded.
  void keep(const Chunk& chunk, std::size_t most_rows);

  std::vector<Kept> chunks_;
  std::size_t rows_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace headrace
