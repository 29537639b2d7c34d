#pragma once

#include <absl/container/flat_hash_map.h>

#include <string_view>

#include "record/batch.h"

namespace headrace::embedded {

// Makes the values of a decoded batch depend on another memory alone, as `Value::copy_into` does.
// It is faster for many values, since it copies the input in one piece and each shape once.
class Adopter {
 public:
  Adopter(const Batch& from, Memory& into);

  Value adopt(const Value& value);

 private:
  Value adopt_text(const Value& value);

  std::string_view input_;
  Memory& memory_;
  char* copy_;
  absl::flat_hash_map<const Shape*, const Shape*> shapes_;
};

}  // namespace headrace::embedded
