#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "record/batch.h"

// Bytes to records. An origin opens a `Decoder` on the head of each source, cuts the rest into
// chunks one after another, and lets any thread decode them. Where the cuts fall changes nothing.
// All text passed in is followed by `Buffer::kPadding` readable bytes.
namespace headrace {

// A whole source cannot be read. The message quotes nothing from it.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What follows the text in hand.
enum class Ending : std::uint8_t {
  More,   // More may come.
  Full,   // More may come, but the text is already as long as a record may be.
  Final,  // Nothing.
};

// What a decoder must know to go on from a cut; 0 at the start. It is saved with the position.
using DecoderState = std::uint64_t;

struct Cut {
  enum Kind : std::uint8_t {
    Records,
    Oversized,  // The start of a record that is too long. Not to be decoded,
    Skipped,    // and neither is the rest of it.
  };

  std::size_t length = 0;  // 0 when more input is needed, which `Full` and `Final` never give.
  DecoderState state = 0;
  Kind kind = Records;
};

// Reads one source. Immutable.
class Decoder {
 public:
  virtual ~Decoder() = default;

  // The longest prefix of `text` that ends on a record boundary.
  virtual Cut cut(std::string_view text, DecoderState state, Ending ending) const = 0;
  // Adds the records of `text`, which lies in `batch.input` and was cut starting from `state`.
  // Returns the state at its end.
  virtual DecoderState decode(std::string_view text, DecoderState state, Batch& batch) const = 0;
  void decode_input(Batch& batch, DecoderState state) const {
    decode(batch.input.view(), state, batch);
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
  std::string note;              // A guess about the source that the user should hear of.
};

// A format with its settings. Immutable.
class Reader {
 public:
  static constexpr std::size_t kDefaultMaxRecordBytes = 4'000'000;

  explicit Reader(std::size_t max_record_bytes) : max_record_bytes_(max_record_bytes) {}
  virtual ~Reader() = default;

  // Null when more of the head is needed. Throws `FormatError`.
  virtual std::shared_ptr<const Decoder> open(std::string_view head, Ending ending) const = 0;

  // Makes a source that is all in memory the input of an empty batch, to be decoded from state 0.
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
