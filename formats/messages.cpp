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
      decode_one(payload_of(message, batch), batch);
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
    return reader_->open(payload, Ending::Final)->standalone(piece);
  }

 private:
  void decode_one(std::string_view payload, Batch& batch) const {
    const std::size_t spans = batch.spans.size();
    const std::size_t records = batch.records.size();
    const std::size_t unreadable = batch.unreadable.size();
    const std::uint32_t empty_rows = batch.empty_rows;
    const std::string fault = try_decode(payload, batch);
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
    if (payload.size() > reader_->max_record_bytes()) {
      return fmt::format("the message is longer than {} bytes (`max_record_bytes`)",
                         reader_->max_record_bytes());
    }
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

}  // namespace

void add_message(std::string_view payload, Message message, Batch& batch) {
  message.payload = {static_cast<std::uint32_t>(batch.input.size()),
                     static_cast<std::uint32_t>(payload.size())};
  batch.messages.push_back(message);
  batch.input.append(payload);
  // Gives an empty message an offset of its own, and ends a number that a parser reads past.
  batch.input.append('\n');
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
