#pragma once

#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "record/buffer.h"
#include "record/value.h"

// Records to bytes.
namespace headrace {

// The header of a file whose format has one.
using Columns = std::vector<std::string>;

// Where each column finds its value in the maps of one shape.
struct Placement {
  bool in_order = false;                   // The shape is exactly the columns.
  std::vector<int> slots;                  // `Shape::kAbsent` for a column that stays empty.
  std::vector<std::string_view> unplaced;  // Fields that have no column.
};
Placement place(const Shape& shape, const Columns& columns);

inline bool is_row(const Value& root) { return root.is_map() && !root.items().empty(); }
constexpr std::string_view kNotARow = "only a map with at least one field can be written as a row";

// A format with its settings. Immutable.
class Writer {
 public:
  virtual ~Writer() = default;

  virtual std::string_view extension() const = 0;
  // If so, a record must be a row, and each of its fields must have a column.
  virtual bool has_columns() const { return false; }
  virtual void write_header(const Columns& /*columns*/, Buffer& /*out*/) const {}
  // Returns why the record cannot be written, having added nothing; or else nothing.
  // `placement` is used only by a format that has columns.
  virtual std::string_view write(const Value& root, const Placement& placement,
                                 Buffer& out) const = 0;
};

// Copies in whole blocks: both sides need 32 bytes of slack.
inline char* copy_padded(std::string_view text, char* out) {
  constexpr std::size_t kBlock = 32;
  std::size_t at = 0;
  do {
    std::memcpy(out + at, text.data() + at, kBlock);
    at += kBlock;
  } while (at < text.size());
  return out + text.size();
}

}  // namespace headrace
