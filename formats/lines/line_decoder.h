#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "formats/byte_scan.h"
#include "formats/lines/line_formats.h"
#include "formats/lines/lines.h"
#include "formats/reader.h"

namespace headrace::lines {

// Cuts a source into lines, or into runs of joined lines. A format says what each of them means.
class LineDecoder : public Decoder {
 public:
  explicit LineDecoder(Joining joining = {}) : joining_(std::move(joining)) {}

  Cut cut(std::string_view text, DecoderState state, Ending ending) const override;
  DecoderState decode(std::string_view text, DecoderState state, Batch& batch) const final;
  std::string standalone(std::string_view piece) const override;

 protected:
  virtual void add_records(std::string_view text, Batch& batch) const = 0;

  // Calls `add` with each record's piece of `text`, unless that is not UTF-8.
  template <typename Add>
  void each_piece(std::string_view text, Batch& batch, const Add& add) const {
    const bool all_valid = is_valid_utf8(text);
    const auto check_and_add = [&](std::string_view piece) {
      if (all_valid || check_bytes(piece, batch)) add(piece);
    };
    if (joining_.pattern) return each_joined(text, check_and_add);
    for (Splitter lines(text); !lines.done();) check_and_add(lines.next());
  }

  // False, having made an error record of it, if `piece` is not UTF-8.
  static bool check_bytes(std::string_view piece, Batch& batch);
  // A piece with LF between its lines, whichever ends they had.
  std::string_view joined_text(std::string_view piece, Arena& arena) const;
  virtual DecoderState state_after(std::string_view text) const;

 private:
  bool starts_record(std::string_view line) const;
  void each_joined(std::string_view text, const std::function<void(std::string_view)>& add) const;
  Cut cut_joined(std::string_view text, Ending ending) const;
  Cut skip_joined(std::string_view text, Ending ending) const;

  Joining joining_;
};

class LineReader : public Reader {
 public:
  using Reader::Reader;

  std::shared_ptr<const Decoder> open(std::string_view head, Ending ending) const final;

 protected:
  // `head` starts after any byte-order mark. Null when more of it is needed.
  virtual std::shared_ptr<Decoder> decoder_for(std::string_view head, Ending ending) const = 0;
};

// For a format that reads all sources alike.
template <typename FormatDecoder>
class UniformReader final : public LineReader {
 public:
  UniformReader(FormatDecoder decoder, std::size_t max_record_bytes)
      : LineReader(max_record_bytes), decoder_(std::move(decoder)) {}

 private:
  std::shared_ptr<Decoder> decoder_for(std::string_view /*head*/,
                                       Ending /*ending*/) const override {
    return std::make_shared<FormatDecoder>(decoder_);
  }

  FormatDecoder decoder_;
};

}  // namespace headrace::lines
