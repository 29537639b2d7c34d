#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "record/batch.h"

// UTF-8 to records. An origin opens a `Decoder` on the head of each source, cuts the rest into
// chunks one after another, and lets any thread decode them. Where the cuts fall changes nothing.
// All text passed in is followed by `Buffer::kPadding` readable bytes.
namespace headrace {

// A whole source cannot be read. The message quotes nothing from it.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The end of the message for a record, header or file with such bytes.
constexpr std::string_view kInvalidBytes =
    "has bytes that are not valid in its `charset`, which is UTF-8 unless it is set";

// Starts the message for a source that is longer than its reader was allowed.
constexpr std::string_view kSourceTooLong = "it is longer than";

// What follows the text in hand.
enum class Ending : std::uint8_t {
  More,   // More may come.
  Full,   // More may come, but the text is already as long as a record may be.
  Final,  // Nothing.
};

// What a decoder must know to go on from a cut; 0 at the start. It is saved with the position.
using DecoderState = std::uint64_t;

class Decoder;

struct Cut {
  enum Kind : std::uint8_t {
    Records,
    Oversized,  // The start of a record that is too long. Not to be decoded,
    Skipped,    // and neither is the rest of it.
  };

  std::size_t length = 0;  // 0 when more input is needed, which `Full` and `Final` never give.
  DecoderState state = 0;
  Kind kind = Records;
  // Reads what follows, if the text has changed the layout in a way that `state` cannot hold. The
  // chunk ends with that change, so that all its records have one layout.
  std::shared_ptr<const Decoder> next;
};

// Reads one source. Immutable.
class Decoder {
 public:
  virtual ~Decoder() = default;

  // The longest prefix of `text` that ends on a record boundary.
  virtual Cut cut(std::string_view text, DecoderState state, Ending ending) const = 0;
  // Adds the records of `text`, which lies in `batch.input` and was cut starting from `state`.
  // Returns the state at its end. A whole source may come uncut, with any changes of layout in it.
  virtual DecoderState decode(std::string_view text, DecoderState state, Batch& batch) const = 0;
  void decode_input(Batch& batch, DecoderState state) const {
    decode(batch.input.view(), state, batch);
  }
  // The same, but a format may leave out the fields that none of `names` could mean, and then
  // returns true. Which pieces give a record stays the same.
  virtual bool decode_only(std::span<const FieldName> /*names*/, Batch& batch,
                           DecoderState state) const {
    decode_input(batch, state);
    return false;
  }
  // Decodes one piece of `batch` once more, into the empty batch `into`.
  virtual void decode_again(const Batch& batch, std::uint32_t source, Batch& into) const;
  // The state from which one piece of input, on its own, decodes as it did in its place.
  virtual DecoderState state_of_a_piece() const { return 0; }
  // A whole source that holds only this piece of input.
  virtual std::string standalone(std::string_view piece) const = 0;
  virtual std::string standalone_of(const Batch& batch, std::uint32_t source) const {
    return standalone(batch.piece(source));
  }
  // What is wrong if the source ends in `state`, or nothing.
  virtual std::string_view unfinished(DecoderState /*state*/) const { return {}; }

  std::size_t header_bytes = 0;  // Records start after these.
  char line_end = '\n';          // What to count for line numbers.
  std::string context;  // Of a `Cut::next`: what `Reader::resume` makes it from. It is saved.
  std::string note;     // A guess about the source that the user should hear of.
};

// A format with its settings. Immutable.
class Reader {
 public:
  static constexpr std::size_t kDefaultMaxRecordBytes = 4'000'000;

  explicit Reader(std::size_t max_record_bytes) : max_record_bytes_(max_record_bytes) {}
  virtual ~Reader() = default;

  // Null when more of the head is needed. Throws `FormatError`.
  virtual std::shared_ptr<const Decoder> open(std::string_view head, Ending ending) const = 0;

  // For a format whose decoders have a `context`.
  virtual std::shared_ptr<const Decoder> resume(const std::string& context) const;

  // If this one would take a list apart into records: one that gives it as a single value.
  virtual std::shared_ptr<const Reader> keeping_lists_whole() const { return nullptr; }

  // The encoding of a source that has no byte-order mark; nothing for UTF-8. A format may look at
  // `head`, which is not yet converted.
  virtual std::string charset_of(std::string_view /*head*/) const { return charset; }
  std::string charset;

  // Appends a whole source to `out`, decompressed and as UTF-8. Throws `FormatError`, also if that
  // would be more than `most_bytes`.
  void append_plain(std::string_view source, std::size_t most_bytes, Buffer& out) const;
  // Makes a plain source that is all in memory the input of an empty batch, to be decoded from
  // state 0.
  std::shared_ptr<const Decoder> load(std::string_view source, Batch& batch) const;
  // Also decodes it.
  std::shared_ptr<const Decoder> read_all(std::string_view source, Batch& batch) const;

  std::size_t max_record_bytes() const { return max_record_bytes_; }

 protected:
  // The length of a UTF-8 byte-order mark, or 0. Refuses what is plainly not UTF-8 text.
  static std::size_t check_encoding(std::string_view head);

 private:
  std::size_t max_record_bytes_;
};

}  // namespace headrace
