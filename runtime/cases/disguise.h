#pragma once

#include <map>
#include <random>
#include <string>

#include "record/value.h"

namespace headrace::cases {

// Makes up values to take the place of hidden ones. A value always gets the same, which has its
// type, length and punctuation, and nothing else of it.
class Disguise {
 public:
  explicit Disguise(Memory& memory) : memory_(memory) {}

  // `shown` is `real` as a redactor gives it. The result has made-up values wherever they differ.
  Value apply(const Value& real, const Value& shown);

 private:
  Value made_up(const Value& real);
  std::string_view scrambled(std::string_view text, bool is_number);

  Memory& memory_;
  std::map<std::string, std::string_view, std::less<>> known_;
  std::minstd_rand random_;
};

}  // namespace headrace::cases
