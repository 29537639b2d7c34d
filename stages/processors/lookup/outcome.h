#pragma once

#include "runtime/stage/stage.h"

namespace headrace {

// What becomes of a record once a lookup has its answer: the settings `into` and `on_missing`.
class LookupOutcome {
 public:
  void read(Settings& settings);
  const FieldPath& into() const { return into_; }

  void missing(const Record& record, Work& work) const;
  static void ambiguous(const Record& record, Work& work);
  // `value` lives in the batch's memory.
  void found(const Value& value, Record& record, Work& work) const;

 private:
  enum class OnMissing : std::uint8_t { Error, Pass, Drop };

  FieldPath into_;
  OnMissing on_missing_ = OnMissing::Error;
};

}  // namespace headrace
