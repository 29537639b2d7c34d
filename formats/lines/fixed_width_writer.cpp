#include <fmt/format.h>

#include <algorithm>

#include "formats/lines/line_formats.h"
#include "formats/lines/lines.h"
#include "formats/lines/spelling.h"
#include "record/text.h"

namespace headrace {
namespace {

// The columns are its own, not a file's, so it places the fields itself.
class FixedWriter final : public Writer {
 public:
  explicit FixedWriter(const FixedWidthOptions& options)
      : line_ends_(options.line_ends.value_or(true)) {
    for (const auto& [name, width] : options.columns) {
      names_.push_back(name);
      cells_.push_back(
          {width, fmt::format("'{}' is longer than its column of {} character(s)", name, width),
           fmt::format("'{}' holds a line end", name)});
    }
  }

  std::string_view extension() const override { return "txt"; }

  std::string_view write(const Value& root, const Placement& /*placement*/,
                         Buffer& out) const override {
    if (!is_row(root)) return kNotARow;
    const Placement placement = place(*root.shape(), names_);
    if (!placement.unplaced.empty())
      return "the record has a field that is not among the `columns`";
    const std::size_t start = out.size();
    for (std::size_t column = 0; column < cells_.size(); ++column) {
      const int slot = placement.in_order ? static_cast<int>(column) : placement.slots[column];
      const Value value = slot == Shape::kAbsent ? Value() : root.items()[slot];
      if (const std::string_view fault = cells_[column].write(value, out); !fault.empty()) {
        out.truncate(start);
        return fault;
      }
    }
    if (line_ends_) out.append('\n');
    return {};
  }

 private:
  struct Cell {
    std::string_view write(const Value& value, Buffer& out) const {
      const std::optional<std::string_view> text = lines::spelling_of(value);
      if (!text) return lines::kNoSpelling;
      const std::size_t length = text::length(*text);
      if (length > width) return too_long;
      if (lines::has_end(*text)) return has_line_end;
      out.append(*text);
      out.advance_to(std::fill_n(out.reserve(width - length), width - length, ' '));
      return {};
    }

    std::size_t width;
    std::string too_long;
    std::string has_line_end;
  };

  bool line_ends_;
  Columns names_;
  std::vector<Cell> cells_;
};

}  // namespace

std::shared_ptr<const Writer> make_fixed_width_writer(const FixedWidthOptions& options) {
  return std::make_shared<FixedWriter>(options);
}

}  // namespace headrace
