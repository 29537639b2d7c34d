#include <vector>

#include "expr/regex_groups.h"
#include "formats/lines/line_decoder.h"

namespace headrace {
namespace {

class RegexDecoder final : public lines::LineDecoder {
 public:
  RegexDecoder(const std::string& pattern, Joining joining)
      : LineDecoder(std::move(joining)), regex_(pattern), groups_(named_groups(pattern)) {}

 private:
  void add_records(std::string_view text, Batch& batch) const override {
    std::vector<std::string_view> names;
    names.reserve(groups_.size());
    for (const NamedGroup& group : groups_) names.emplace_back(group.name);
    const Shape* shape = batch.memory.shapes.of(names);
    std::vector<std::string_view> found(regex_.group_count() + 1);
    each_piece(text, batch, [&](std::string_view piece) {
      if (lines::is_blank(piece)) return;
      if (!regex_.search(joined_text(piece, batch.memory.arena), 0, found)) {
        return batch.add_unreadable(piece, "REGEX_NO_MATCH", "the text does not match `pattern`");
      }
      Value root = Value::map(shape, batch.memory, Value::kSpareFields);
      Value* value = root.own_items(batch.memory).data();
      for (const NamedGroup& group : groups_) {
        const std::string_view part = found[group.number];
        *value++ = part.data() == nullptr ? Value() : Value::text(part);
      }
      batch.add_record(root, piece);
    });
  }

  Regex regex_;
  std::vector<NamedGroup> groups_;
};

}  // namespace

std::shared_ptr<Reader> make_regex_reader(const std::string& pattern, Joining joining,
                                          std::size_t max_record_bytes) {
  // Otherwise a closing `.*` would leave out the lines that were joined.
  const std::string dotted = joining.pattern ? "(?s)" + pattern : pattern;
  return std::make_shared<lines::UniformReader<RegexDecoder>>(
      RegexDecoder(dotted, std::move(joining)), max_record_bytes);
}

}  // namespace headrace
