#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "expr/node.h"

// The nodes behind operators and templates.
namespace headrace::expr {

enum class Unary : std::uint8_t { Negate, Not, Empty };
enum class Binary : std::uint8_t {
  Multiply,
  Divide,
  Remainder,
  Add,
  Subtract,
  Less,
  Greater,
  LessOrEqual,
  GreaterOrEqual,
  Equal,
  NotEqual,
  And,
  Or,
};

std::unique_ptr<Node> make_unary(Unary kind, Operand operand);
std::unique_ptr<Node> make_binary(Binary kind, Operand left, Operand right);
std::unique_ptr<Node> make_choice(Operand condition, Operand if_true, Operand if_false);
// The pieces as one text.
std::unique_ptr<Node> make_join(std::vector<Operand> pieces);

}  // namespace headrace::expr
