#include "formats/messages.h"

#include <fmt/format.h>

namespace headrace {
namespace {

std::string_view payload_of(const Message& message, const Batch& batch) {
  return batch.input.view().substr(message.payload.offset, message.payload.length);
}

class MessageDecoder final : public Decoder {
 public:
  explicit MessageDecoder(std::shared_ptr<const Reader> reader) : reader_(std::move(reader)) {}

  Cut cut(std::string_view text, DecoderState /*state*/, Ending /*ending*/) const override {
    return {text.size()};
  }

  DecoderState decode(std::string_view /*text*/, DecoderState /*state*/,
                      Batch& batch) const override {
    const Attribute* shared = batch.attributes;
    for (const Message& message : batch.messages) {
      batch.attributes = message.attributes;
      decode_one(message, batch);
    }
    batch.attributes = shared;
    return 0;
  }

  void decode_again(const Batch& batch, std::uint32_t source, Batch& into) const override {
    const Message* message = batch.message_of(source);
    if (message == nullptr) return;
    add_message(payload_of(*message, batch), {}, into);
    decode_input(into, 0);
  }

  std::string standalone(std::string_view piece) const override { return std::string(piece); }

  std::string standalone_of(const Batch& batch, std::uint32_t source) const override {
    const std::string_view payload = payload_of(*batch.message_of(source), batch);
    const std::string_view piece = batch.piece(source);
    if (piece.size() == payload.size()) return standalone(piece);
    // The layout may have changed on the way to the piece.
    auto decoder = reader_->open(payload, Ending::Final);
    std::string_view rest = payload.substr(decoder->header_bytes);
    for (Cut cut; true; decoder = cut.next) {
      cut = decoder->cut(rest, cut.state, Ending::Final);
      rest.remove_prefix(cut.length);
      if (!cut.next || rest.data() > piece.data()) return decoder->standalone(piece);
    }
  }

 private:
  void decode_one(const Message& message, Batch& batch) const {
    const std::string_view payload = payload_of(message, batch);
    const std::size_t spans = batch.spans.size();
    const std::size_t records = batch.records.size();
    const std::size_t unreadable = batch.unreadable.size();
    const std::uint32_t empty_rows = batch.empty_rows;
    const std::string fault =
        message.fault.empty() ? try_decode(payload, batch) : std::string(message.fault);
    if (fault.empty()) {
      if (batch.spans.size() == spans && batch.empty_rows == empty_rows) ++batch.empty_rows;
      return;
    }
    // The whole message is the error, so that a replay of it repeats nothing.
    batch.spans.resize(spans);
    batch.records.resize(records);
    batch.unreadable.resize(unreadable);
    batch.empty_rows = empty_rows;
    batch.add_unreadable(payload, "MESSAGE_UNREADABLE", fault);
  }

  std::string try_decode(std::string_view payload, Batch& batch) const {
    if (payload.empty()) return {};
    try {
      const auto decoder = reader_->open(payload, Ending::Final);
      const std::string_view body = payload.substr(decoder->header_bytes);
      // Such as one line of CSV, which was taken for a header.
      if (body.empty()) return "the message holds only a header; name the fields with `columns`";
      return std::string(decoder->unfinished(decoder->decode(body, 0, batch)));
    } catch (const FormatError& error) {
      return error.what();
    }
  }

  std::shared_ptr<const Reader> reader_;
};

// Its payload is the input from `start` on.
void end_message(Message message, std::size_t start, Batch& batch) {
  message.payload = {static_cast<std::uint32_t>(start),
                     static_cast<std::uint32_t>(batch.input.size() - start)};
  batch.messages.push_back(message);
  // Gives an empty message an offset of its own, and ends a number that a parser reads past.
  batch.input.append('\n');
}

}  // namespace

void add_message(std::string_view payload, Message message, Batch& batch) {
  const std::size_t start = batch.input.size();
  batch.input.append(payload);
  end_message(message, start, batch);
}

void add_raw_message(std::string_view payload, Message message, const Reader& reader,
                     std::size_t most_bytes, Batch& batch) {
  const std::size_t start = batch.input.size();
  try {
    reader.append_plain(payload, most_bytes, batch.input);
  } catch (const FormatError& error) {
    message.fault = batch.memory.arena.copy(error.what());
    batch.input.append(payload);
  }
  end_message(message, start, batch);
}

std::shared_ptr<const Decoder> make_message_decoder(std::shared_ptr<const Reader> reader) {
  return std::make_shared<MessageDecoder>(std::move(reader));
}

std::string_view write_alone(const Value& root, const Writer& writer, Buffer& out) {
  out.clear();
  if (writer.has_columns()) {
    if (!is_row(root)) return kNotARow;
    writer.write_header({root.shape()->names().begin(), root.shape()->names().end()}, out);
  }
  const std::string_view fault = writer.write(root, {.in_order = true}, out);
  for (const char end : {'\n', '\r'}) {
    if (out.view().ends_with(end)) out.truncate(out.size() - 1);
  }
  return fault;
}

}  // namespace headrace
