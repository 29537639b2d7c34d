#pragma once

#include <string>

#include "runtime/stage/stage.h"

namespace headrace::embedded {

// The settings `field` and `into`: where a value is read, and where its new form goes.
class Move {
 public:
  // Also tells `traits` what the target is made from.
  Move(Settings& settings, Setting field, Traits& traits);

  const Value* source_in(const Record& record) const { return field_.find(record.root); }
  // Returns why it cannot, having changed nothing.
  std::string put(Value value, Record& record, Memory& memory) const;

  const FieldPath& field() const { return field_; }

 private:
  FieldPath field_;
  FieldPath target_;
};

}  // namespace headrace::embedded
