#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "record/batch.h"
#include "record/field_path.h"

namespace headrace {

struct Chunk;
struct Pipeline;

// The values of masked fields, to be hidden wherever else they appear.
class HiddenValues {
 public:
  void add(std::string_view value);
  // Also hides secrets from the environment. Values under four bytes are hidden as words only.
  std::string hide_in(std::string_view text) const;

  bool is_empty() const { return values_.empty(); }

  // Whether a masked field was found at all, even an empty one.
  bool traced = false;

 private:
  void keep(std::string_view value);

  std::set<std::string, std::less<>> values_;
  std::set<std::size_t, std::greater<>> lengths_;
};

// Keeps what a pipeline masks out of everything but its destinations. Immutable.
class Redactor {
 public:
  Redactor() = default;
  explicit Redactor(const Pipeline& pipeline);

  bool hides_anything() const { return !paths_.empty(); }

  void collect(const Value& root, HiddenValues& hidden) const;
  // From the record as it is now, and as it was read.
  HiddenValues hidden_values(const Record& record, const Chunk& chunk) const;
  // From every record of the chunk, as it was read.
  void collect_originals(const Chunk& chunk, HiddenValues& hidden) const;

  // A copy that may be shown. What a masker made stays, and so does an empty value.
  Value redact(const Value& root, const HiddenValues& hidden, Memory& memory) const;
  // Null for a row whose header has no masked field: the values may be under any name.
  Value redact_or_withhold(const Value& root, const HiddenValues& hidden, Memory& memory) const;

 private:
  std::vector<FieldPath> paths_;
};

}  // namespace headrace
