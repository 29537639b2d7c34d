#include <fmt/format.h>

#include "formats/json/json.h"
#include "formats/json/json_parser.h"
#include "formats/json/json_splitter.h"

namespace headrace {
namespace {

class JsonDecoder final : public Decoder {
 public:
  explicit JsonDecoder(bool split_arrays) : split_arrays_(split_arrays) {}

  Cut cut(std::string_view text, DecoderState state, Ending ending) const override {
    if (JsonSplitter::is_skipping(state)) {
      const Cut rest = JsonSplitter::skip(text, state);
      return rest.length > 0 || text.empty() ? rest : cut(text, rest.state, ending);
    }
    const std::size_t certain = last_certain_boundary(text);
    if (certain > 0 && ending == Ending::Full) ending = Ending::More;
    JsonSplitter splitter(text.substr(certain), certain > 0 ? 0 : state, ending, split_arrays_);
    while (splitter.find_item()) {
      const std::string_view item = splitter.measure_item();
      if (item.empty()) break;
      splitter.take(item);
    }
    const Cut cut = splitter.cut();
    if (cut.length == 0 && ending == Ending::Full) return splitter.start_skipping();
    return {certain + cut.length, cut.state};
  }

  DecoderState decode(std::string_view text, DecoderState state, Batch& batch) const override {
    if (!batch.decoder_scratch) batch.decoder_scratch = std::make_shared<JsonParser>(batch.memory);
    JsonParser& parser = *static_cast<JsonParser*>(batch.decoder_scratch.get());
    JsonSplitter splitter(text, state, Ending::Final, split_arrays_);
    while (splitter.find_item()) {
      Value root;
      std::string_view item = splitter.guess_item();
      std::string_view fault;
      if (item.empty() || !parser.parse(item, root).empty()) {
        item = splitter.measure_item();
        fault = parser.parse(item, root);
      }
      if (fault.empty()) {
        batch.add_record(root, item);
      } else {
        batch.add_unreadable(item, "JSON_SYNTAX", fmt::format("not valid JSON: {}", fault));
      }
      splitter.take(item);
    }
    return splitter.cut().state;
  }

  DecoderState state_of_a_piece() const override { return JsonSplitter::kInArray; }

  std::string standalone(std::string_view piece) const override {
    const bool wrap = split_arrays_ && piece.starts_with('[');
    return wrap ? fmt::format("[{}]\n", piece) : fmt::format("{}\n", piece);
  }

  std::string_view unfinished(DecoderState state) const override {
    return JsonSplitter::in_array(state) ? "the input ends inside an array; it may be cut short"
                                         : "";
  }

 private:
  bool split_arrays_;
};

class JsonReader final : public Reader {
 public:
  explicit JsonReader(JsonReadOptions options)
      : Reader(options.max_record_bytes), split_arrays_(options.split_arrays) {}

  std::shared_ptr<const Decoder> open(std::string_view head, Ending ending) const override {
    const bool may_be_mark = head.size() < 3 && (head.empty() || (head[0] & 0x80) != 0);
    if (may_be_mark && ending == Ending::More) return nullptr;
    auto decoder = std::make_shared<JsonDecoder>(split_arrays_);
    decoder->header_bytes = check_encoding(head);
    return decoder;
  }

  std::shared_ptr<const Reader> keeping_lists_whole() const override {
    auto whole = std::make_shared<JsonReader>(*this);
    whole->split_arrays_ = false;
    return whole;
  }

 private:
  bool split_arrays_;
};

}  // namespace

std::shared_ptr<Reader> make_json_reader(JsonReadOptions options) {
  return std::make_shared<JsonReader>(options);
}

}  // namespace headrace
