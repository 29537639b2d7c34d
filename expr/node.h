#pragma once

#include "expr/coerce.h"
#include "expr/expression.h"

namespace headrace::expr {

// One step of a compiled expression. After a failure it still returns, with any valid value.
class Node {
 public:
  virtual ~Node() = default;

  virtual Value evaluate(Evaluation& evaluation) const = 0;
  // The result as a condition.
  virtual bool test(Evaluation& evaluation) const {
    return to_boolean(evaluation, evaluate(evaluation));
  }
};

// A node whose result is always a boolean.
class Condition : public Node {
 public:
  Value evaluate(Evaluation& evaluation) const final { return Value::boolean(test(evaluation)); }
  bool test(Evaluation& evaluation) const override = 0;
};

// A node's input: another node, or a constant held in place so that reading it takes no call.
struct Operand {
  const Node* node = nullptr;
  Value constant;

  Value evaluate(Evaluation& evaluation) const {
    return node != nullptr ? node->evaluate(evaluation) : constant;
  }
  bool test(Evaluation& evaluation) const {
    return node != nullptr ? node->test(evaluation) : to_boolean(evaluation, constant);
  }
};

}  // namespace headrace::expr
