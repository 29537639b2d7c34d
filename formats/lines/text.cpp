#include <fmt/format.h>

#include <array>

#include "formats/lines/line_decoder.h"
#include "formats/lines/spelling.h"

namespace headrace {
namespace {

class TextDecoder final : public lines::LineDecoder {
 public:
  using LineDecoder::LineDecoder;

 private:
  void add_records(std::string_view text, Batch& batch) const override {
    static constexpr std::array<std::string_view, 1> kNames{"text"};
    const Shape* shape = batch.memory.shapes.of(kNames);
    each_piece(text, batch, [&](std::string_view piece) {
      Value root = Value::map(shape, batch.memory, Value::kSpareFields);
      root.own_items(batch.memory)[0] = Value::text(joined_text(piece, batch.memory.arena));
      batch.add_record(root, piece);
    });
  }
};

class TextWriter final : public Writer {
 public:
  TextWriter(FieldPath field, bool allow_line_ends)
      : field_(std::move(field)),
        allow_line_ends_(allow_line_ends),
        absent_(fmt::format("the record has no {} to write as text (`field`)", field_.text())) {}

  std::string_view extension() const override { return "txt"; }

  std::string_view write(const Value& root, const Placement& /*placement*/,
                         Buffer& out) const override {
    const Value* value = field_.find(root);
    if (value == nullptr) return absent_;
    const std::optional<std::string_view> text = lines::spelling_of(*value);
    if (!text) return lines::kNoSpelling;
    if (!allow_line_ends_ && lines::has_end(*text)) {
      return "the text holds a line end, so it would read as several records (`allow_line_ends`)";
    }
    out.append(*text);
    out.append('\n');
    return {};
  }

 private:
  FieldPath field_;
  bool allow_line_ends_;
  std::string absent_;
};

}  // namespace

std::shared_ptr<Reader> make_text_reader(Joining joining, std::size_t max_record_bytes) {
  return std::make_shared<lines::UniformReader<TextDecoder>>(TextDecoder(std::move(joining)),
                                                             max_record_bytes);
}

std::shared_ptr<const Writer> make_text_writer(FieldPath field, bool allow_line_ends) {
  return std::make_shared<TextWriter>(std::move(field), allow_line_ends);
}

}  // namespace headrace
