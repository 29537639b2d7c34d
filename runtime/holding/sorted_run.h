#pragma once

#include "runtime/holding/block.h"

namespace headrace {

// Entries in the order of their keys, taken from the front.
class SortedRun {
 public:
  virtual ~SortedRun() = default;

  // Null at the end. Valid until `pop`.
  const Entry* front() const { return is_done_ ? nullptr : &front_; }
  virtual void pop() = 0;

 protected:
  Entry front_;
  bool is_done_ = false;
};

}  // namespace headrace
