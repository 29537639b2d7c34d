#include "expr/operators.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "expr/compare.h"
#include "expr/text_builder.h"
#include "record/exact_number.h"

namespace headrace::expr {
namespace {

// Each `integers` is false where there is no 64-bit answer.
struct Add {
  static constexpr char kSymbol = '+';
  static double doubles(double a, double b) { return a + b; }
  static void decimals(ExactNumber& a, const ExactNumber::Term& b) { a.add(b); }
  static bool integers(std::int64_t a, std::int64_t b, std::int64_t& result) {
    return !__builtin_add_overflow(a, b, &result);
  }
};

struct Subtract {
  static constexpr char kSymbol = '-';
  static double doubles(double a, double b) { return a - b; }
  static void decimals(ExactNumber& a, const ExactNumber::Term& b) {
    a.multiply({.units = -1});
    a.add(b);
    a.multiply({.units = -1});
  }
  static bool integers(std::int64_t a, std::int64_t b, std::int64_t& result) {
    return !__builtin_sub_overflow(a, b, &result);
  }
};

struct Multiply {
  static constexpr char kSymbol = '*';
  static double doubles(double a, double b) { return a * b; }
  static void decimals(ExactNumber& a, const ExactNumber::Term& b) { a.multiply(b); }
  static bool integers(std::int64_t a, std::int64_t b, std::int64_t& result) {
    return !__builtin_mul_overflow(a, b, &result);
  }
};

struct Remainder {
  static constexpr char kSymbol = '%';
  static double doubles(double a, double b) { return std::fmod(a, b); }
  static bool integers(std::int64_t a, std::int64_t b, std::int64_t& result) {
    if (b == 0) return false;
    result = b == -1 ? 0 : a % b;  // The lowest integer % -1 would trap.
    return true;
  }
};

// Nothing unless both are numbers, within the limit on digits.
template <typename Operation>
std::optional<Value> calculate_exactly(Value a, Value b, Arena& arena) {
  ExactNumber::Term left;
  ExactNumber::Term right;
  if ((!a.is_null() && !ExactNumber::read(a, left, arena)) ||
      (!b.is_null() && !ExactNumber::read(b, right, arena)))
    return std::nullopt;
  left.kind = right.kind = ExactNumber::Kind::Decimal;
  ExactNumber result;
  result.add(left);
  Operation::decimals(result, right);
  return result.value(arena);
}

template <typename Operation>
Value calculate(Evaluation& evaluation, Value a, Value b) {
  std::int64_t result = 0;
  if (a.type() == Type::Integer && b.type() == Type::Integer &&
      Operation::integers(a.as_integer(), b.as_integer(), result)) {
    return Value::integer(result);
  }
  if constexpr (requires { Operation::decimals; }) {
    if (a.type() == Type::Decimal || b.type() == Type::Decimal) {
      if (const auto exact = calculate_exactly<Operation>(a, b, evaluation.batch.memory.arena))
        return *exact;
    }
  }
  if (is_fractional(a) || is_fractional(b)) {
    const double left = to_double(evaluation, a);
    return Value::real(Operation::doubles(left, to_double(evaluation, b)));
  }
  const std::int64_t left = to_integer(evaluation, a);
  const std::int64_t right = to_integer(evaluation, b);
  if (Operation::integers(left, right, result)) return Value::integer(result);
  return evaluation.fail(fmt::format(
      "{} {} {} {}", describe(evaluation, a), Operation::kSymbol, describe(evaluation, b),
      right == 0 ? "divides by zero" : "overflows a 64-bit integer"));
}

Value divide(Evaluation& evaluation, Value a, Value b) {
  const double left = to_double(evaluation, a);
  return Value::real(left / to_double(evaluation, b));
}

template <Value (*kApply)(Evaluation&, Value, Value)>
class Arithmetic final : public Node {
 public:
  Arithmetic(Operand left, Operand right) : left_(left), right_(right) {}

  Value evaluate(Evaluation& evaluation) const override {
    const Value a = left_.evaluate(evaluation);
    return kApply(evaluation, a, right_.evaluate(evaluation));
  }

 private:
  Operand left_, right_;
};

class Equality final : public Condition {
 public:
  Equality(Operand left, Operand right, bool wanted)
      : left_(left), right_(right), wanted_(wanted) {}

  bool test(Evaluation& evaluation) const override {
    const Value a = left_.evaluate(evaluation);
    const Value b = right_.evaluate(evaluation);
    if (a.is_text() && b.is_text()) return (a.as_text() == b.as_text()) == wanted_;
    if (a.type() == Type::Integer && b.type() == Type::Integer) {
      return (a.as_integer() == b.as_integer()) == wanted_;
    }
    return are_equal(evaluation, a, b) == wanted_;
  }

 private:
  Operand left_, right_;
  bool wanted_;
};

template <bool kGreater, bool kOrEqual>
class Ordering final : public Condition {
 public:
  Ordering(Operand left, Operand right) : left_(left), right_(right) {}

  bool test(Evaluation& evaluation) const override {
    const Value a = left_.evaluate(evaluation);
    const Value b = right_.evaluate(evaluation);
    const std::partial_ordering order = a.type() == Type::Integer && b.type() == Type::Integer
                                            ? a.as_integer() <=> b.as_integer()
                                            : compare(evaluation, a, b);
    return (kGreater ? order > 0 : order < 0) || (kOrEqual && order == 0);
  }

 private:
  Operand left_, right_;
};

// `||` stops at true, and `&&` at false.
template <bool kStopsAt>
class ShortCircuit final : public Condition {
 public:
  ShortCircuit(Operand left, Operand right) : left_(left), right_(right) {}

  bool test(Evaluation& evaluation) const override {
    return left_.test(evaluation) == kStopsAt ? kStopsAt : right_.test(evaluation);
  }

 private:
  Operand left_, right_;
};

class Negate final : public Node {
 public:
  explicit Negate(Operand operand) : operand_(operand) {}

  Value evaluate(Evaluation& evaluation) const override {
    const Value value = operand_.evaluate(evaluation);
    if (value.type() == Type::Decimal)
      return calculate<Subtract>(evaluation, Value::integer(0), value);
    if (is_fractional(value)) return Value::real(-to_double(evaluation, value));
    const std::int64_t number = to_integer(evaluation, value);
    if (number != std::numeric_limits<std::int64_t>::min()) return Value::integer(-number);
    return evaluation.fail(
        fmt::format("negating {} overflows a 64-bit integer", describe(evaluation, value)));
  }

 private:
  Operand operand_;
};

class Not final : public Condition {
 public:
  explicit Not(Operand operand) : operand_(operand) {}
  bool test(Evaluation& evaluation) const override { return !operand_.test(evaluation); }

 private:
  Operand operand_;
};

class Empty final : public Condition {
 public:
  explicit Empty(Operand operand) : operand_(operand) {}
  bool test(Evaluation& evaluation) const override {
    return is_empty(operand_.evaluate(evaluation));
  }

 private:
  Operand operand_;
};

class Choice final : public Node {
 public:
  Choice(Operand condition, Operand if_true, Operand if_false)
      : condition_(condition), if_true_(if_true), if_false_(if_false) {}

  Value evaluate(Evaluation& evaluation) const override {
    return choose(evaluation).evaluate(evaluation);
  }
  bool test(Evaluation& evaluation) const override { return choose(evaluation).test(evaluation); }

 private:
  const Operand& choose(Evaluation& evaluation) const {
    return condition_.test(evaluation) ? if_true_ : if_false_;
  }

  Operand condition_, if_true_, if_false_;
};

class Join final : public Node {
 public:
  explicit Join(std::vector<Operand> pieces) : pieces_(std::move(pieces)) {}

  Value evaluate(Evaluation& evaluation) const override {
    TextBuilder out(evaluation);
    for (const Operand& piece : pieces_)
      out.append(to_text(evaluation, piece.evaluate(evaluation)));
    return Value::text(out.text());
  }

 private:
  std::vector<Operand> pieces_;
};

template <typename Kind, typename... Arguments>
std::unique_ptr<Node> make(Arguments... arguments) {
  return std::unique_ptr<Node>(new Kind(arguments...));
}

}  // namespace

std::unique_ptr<Node> make_unary(Unary kind, Operand operand) {
  if (kind == Unary::Negate) return make<Negate>(operand);
  return kind == Unary::Not ? make<Not>(operand) : make<Empty>(operand);
}

std::unique_ptr<Node> make_binary(Binary kind, Operand left, Operand right) {
  switch (kind) {
    case Binary::Multiply:
      return make<Arithmetic<calculate<Multiply>>>(left, right);
    case Binary::Divide:
      return make<Arithmetic<divide>>(left, right);
    case Binary::Remainder:
      return make<Arithmetic<calculate<Remainder>>>(left, right);
    case Binary::Add:
      return make<Arithmetic<calculate<Add>>>(left, right);
    case Binary::Subtract:
      return make<Arithmetic<calculate<Subtract>>>(left, right);
    case Binary::Less:
      return make<Ordering<false, false>>(left, right);
    case Binary::Greater:
      return make<Ordering<true, false>>(left, right);
    case Binary::LessOrEqual:
      return make<Ordering<false, true>>(left, right);
    case Binary::GreaterOrEqual:
      return make<Ordering<true, true>>(left, right);
    case Binary::Equal:
    case Binary::NotEqual:
      return make<Equality>(left, right, kind == Binary::Equal);
    case Binary::And:
      return make<ShortCircuit<false>>(left, right);
    case Binary::Or:
      break;
  }
  return make<ShortCircuit<true>>(left, right);
}

std::unique_ptr<Node> make_choice(Operand condition, Operand if_true, Operand if_false) {
  return make<Choice>(condition, if_true, if_false);
}

std::unique_ptr<Node> make_join(std::vector<Operand> pieces) {
  return std::make_unique<Join>(std::move(pieces));
}

}  // namespace headrace::expr
