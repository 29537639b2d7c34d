#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "record/field_path.h"

namespace headrace {

// What the `drift:` functions of one rule remember of the record before.
class DriftState {
 public:
  enum class Aspect : std::uint8_t { Size, Names, Order, Type };

  void next_record() {
    ++record_;
    info.clear();
  }
  // Asked again for the same record, it gives the same answer.
  bool has_changed(Aspect aspect, const FieldPath& path, const Value& root, bool ignore_missing);

  // What changed with this record, for `alert:info()`.
  std::string info;

 private:
  // An aspect of a field: a word, or else a size or names.
  struct Look {
    std::string_view word;
    std::size_t size = 0;
    std::vector<std::string> names;
  };
  struct Seen {
    Look look;
    std::uint64_t record = 0;  // 0 until there is one.
    bool changed = false;
  };

  static std::string describe_change(Aspect aspect, const Look& before, const Look& now);

  std::array<std::map<std::string, Seen>, 4> seen_;  // By aspect and path.
  std::uint64_t record_ = 1;
};

}  // namespace headrace
