#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "record/value.h"

namespace headrace {

// The paths in a record, each with its types as bits. List items share the path `[*]`.
using Outline = std::map<std::string, std::uint32_t>;

void add_to_outline(const Value& root, Outline& outline);
// Equal for records of one batch that have the same outline, and far cheaper to get.
std::uint64_t outline_hash(const Value& root);
// Such as "integer or text". Null is named only if there is nothing else.
std::string type_names(std::uint32_t types);

// The fields that have crossed a link so far.
class KnownFields {
 public:
  static constexpr std::size_t kMostPaths = 10'000;

  // Learns from one more record, and says what was new about it: a field never seen before, a
  // type that the field never had, or the absence of a field that was always there.
  std::string learn(const Outline& outline);

  std::string save() const;
  void load(std::string_view saved);

 private:
  struct Field {
    std::uint32_t types = 0;
    bool always = false;
  };
  std::map<std::string, Field> fields_;
};

}  // namespace headrace
