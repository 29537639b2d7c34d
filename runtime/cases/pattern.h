#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "runtime/cases/notation.h"

namespace headrace::cases {

// How the fields of a map are compared, at any depth.
enum class Match : std::uint8_t {
  Whole,    // It has these fields and no others,
  Ordered,  // and in this order.
  Partial,  // It has at least these.
};

struct Mismatch {
  std::string field;  // A path.
  std::string expected;
  std::string found;
};

// Stands for the side of a mismatch that has no value.
constexpr const char* kNothing = "nothing";

// An expected value, which may leave parts open.
class Pattern {
 public:
  // Throws `CaseError`. It depends on `memory`.
  Pattern(const Node& node, Memory& memory);

  std::vector<Mismatch> compare(const Value& value, Match match) const;
  // As a case would spell it.
  std::string text() const;

 private:
  enum class Kind : std::uint8_t { Leaf, Absent, List, Map };

  bool read_matcher(const Node& entry, Memory& memory);
  void compare_at(const std::string& path, const Value* value, Match match,
                  std::vector<Mismatch>& found) const;
  void compare_fields(const std::string& path, const Value& map, Match match,
                      std::vector<Mismatch>& found) const;

  Kind kind_ = Kind::Leaf;
  std::function<bool(const Value&)> accepts_;  // Of a leaf,
  std::string text_;                           // and its spelling.
  std::vector<Pattern> items_;
  std::vector<std::string> names_;
};

}  // namespace headrace::cases
