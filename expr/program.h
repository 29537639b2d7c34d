#pragma once

#include <memory>
#include <string>
#include <vector>

#include "expr/node.h"

namespace headrace::expr {

// What an `Expression` stands for: a whole template, or one piece of it.
struct Part {
  std::string source;
  Operand operand;
  bool uses_record = false;
  bool uses_drift = false;
  std::vector<FieldPath> fields_read;
  std::vector<Part> pieces;  // Empty unless it joins several.
};

// A compiled template, and all that it points to.
struct Program {
  Memory constants;
  std::vector<std::unique_ptr<Node>> nodes;
  Part whole;
};

}  // namespace headrace::expr
