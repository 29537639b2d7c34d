#pragma once

#include <string>

#include "record/exact_number.h"
#include "runtime/holding/packed.h"

namespace headrace {

enum class Measure : std::uint8_t { Count, CountDistinct, Sum, Min, Max, Mean, First, Last };

inline bool sums(Measure measure) { return measure == Measure::Sum || measure == Measure::Mean; }
inline bool compares(Measure measure) { return measure == Measure::Min || measure == Measure::Max; }

// One measure of one group, so far. Parts of a group add up to the same, wherever they are cut.
class Accumulator {
 public:
  void count() { ++count_; }
  void add(const ExactNumber::Term& term) {
    ++count_;
    sum_.add(term);
  }
  // For the measures that pick one value. `order` is its key, if the measure compares. Returns how
  // many bytes it has grown by.
  std::size_t offer(Measure measure, const Value& value, std::string_view order, Buffer& scratch);

  void pack(Measure measure, Buffer& out) const;
  // Adds what another one packed, of later records.
  void add_packed(Measure measure, Unpacker& bytes);

  // Valid while this and `memory` are.
  Value result(Measure measure, Memory& memory) const;

 private:
  bool prefers(Measure measure, std::string_view order) const;

  ExactNumber sum_;
  std::uint64_t count_ = 0;
  std::uint32_t order_size_ = 0;
  std::string picked_;  // Its order key, and then the packed value.
};

}  // namespace headrace
