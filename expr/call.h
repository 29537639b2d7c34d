#pragma once

#include <array>
#include <optional>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "expr/function.h"

// Turns a C++ function into a node, by way of its types.
//
// A parameter is `Value`, `Text`, `std::int64_t`, `double`, `bool`, an `Exactly`, an `IfValid`, or
// a pointer, never null, to one of the types in compiled_cache.h. A result is one of the first
// five.
namespace headrace::expr {

class Charset;

using Text = std::string_view;

// An argument that must have one type. Null and '' pass as null.
template <Type kType>
struct Exactly {
  Value value;
  std::span<const Value> items() const { return value.items(); }
};
using List = Exactly<Type::List>;
using Map = Exactly<Type::Map>;

Value require_type(Evaluation& evaluation, Value value, Type type);

inline Value convert(Evaluation&, Value value, std::type_identity<Value>) { return value; }
inline Text convert(Evaluation& evaluation, Value value, std::type_identity<Text>) {
  return to_text(evaluation, value);
}
inline std::int64_t convert(Evaluation& evaluation, Value value, std::type_identity<std::int64_t>) {
  return to_integer(evaluation, value);
}
inline double convert(Evaluation& evaluation, Value value, std::type_identity<double>) {
  return to_double(evaluation, value);
}
inline bool convert(Evaluation& evaluation, Value value, std::type_identity<bool>) {
  return to_boolean(evaluation, value);
}
template <Type kType>
Exactly<kType> convert(Evaluation& evaluation, Value value, std::type_identity<Exactly<kType>>) {
  return {require_type(evaluation, value, kType)};
}

inline Value to_value(Value value) { return value; }
inline Value to_value(Text text) { return Value::text(text); }
inline Value to_value(std::int64_t number) { return Value::integer(number); }
inline Value to_value(double number) { return Value::real(number); }
inline Value to_value(bool truth) { return Value::boolean(truth); }

template <typename Wanted>
struct Parameter {
  Parameter(Builder&, const Term&) {}
  static Wanted from(Evaluation& evaluation, Value value) {
    return convert(evaluation, value, std::type_identity<Wanted>());
  }
};

// Compiled ahead where the argument is constant.
template <typename Compiled>
struct Parameter<const Compiled*> {
  Parameter(Builder& builder, const Term& term) {
    if (term.is_constant()) {
      ahead = Builder::compile<Compiled>(builder.known(term, to_text), term.range);
    }
    if constexpr (std::is_same_v<Compiled, FieldPath>)
      builder.note_read(ahead.value_or(FieldPath()));
  }
  const Compiled* from(Evaluation& evaluation, Value value) const {
    return ahead ? &*ahead : compile_cached<Compiled>(evaluation, to_text(evaluation, value));
  }

  std::optional<Compiled> ahead;
};

// An argument that is null if its text is malformed, which is then no failure.
template <typename Compiled>
struct IfValid {
  const Compiled* compiled;
};

template <typename Compiled>
struct Parameter<IfValid<Compiled>> {
  Parameter(Builder& builder, const Term& term) {
    if (!term.is_constant()) return;
    if (const Compiled* valid = compile_if_valid<Compiled>(builder.known(term, to_text)))
      ahead = *valid;
  }
  IfValid<Compiled> from(Evaluation& evaluation, Value value) const {
    return {ahead ? &*ahead : compile_if_valid<Compiled>(to_text(evaluation, value))};
  }

  std::optional<Compiled> ahead;
};

// Checked ahead, but each thread needs its own.
template <>
struct Parameter<const Charset*> {
  Parameter(Builder& builder, const Term& term) {
    if (term.is_constant()) Builder::compile<Charset>(builder.known(term, to_text), term.range);
  }
  static const Charset* from(Evaluation& evaluation, Value value) {
    return compile_cached<Charset>(evaluation, to_text(evaluation, value));
  }
};

template <typename Indexes, typename Result, typename... Parameters>
class CallNode;

template <std::size_t... kIndex, typename Result, typename... Parameters>
class CallNode<std::index_sequence<kIndex...>, Result, Parameters...> final : public Node {
 public:
  using Run = Result (*)(Evaluation&, Parameters...);

  CallNode(Run run, [[maybe_unused]] Builder& builder, [[maybe_unused]] std::span<const Term> terms)
      : run_(run),
        operands_{terms[kIndex].operand...},
        parameters_{Parameter<Parameters>(builder, terms[kIndex])...} {}

  Value evaluate(Evaluation& evaluation) const override { return to_value(call(evaluation)); }
  bool test(Evaluation& evaluation) const override {
    if constexpr (std::is_same_v<Result, bool>) {
      return call(evaluation);
    } else {
      return Node::test(evaluation);
    }
  }

 private:
  Result call(Evaluation& evaluation) const {
    // All are evaluated before any is converted, or a nested call could evict a cached pattern.
    [[maybe_unused]] const std::array<Value, sizeof...(kIndex)> values{
        operands_[kIndex].evaluate(evaluation)...};
    [[maybe_unused]] const std::tuple<Parameters...> arguments{
        std::get<kIndex>(parameters_).from(evaluation, values[kIndex])...};
    if (evaluation.failed()) return {};
    return run_(evaluation, std::get<kIndex>(arguments)...);
  }

  Run run_;
  std::array<Operand, sizeof...(kIndex)> operands_;
  std::tuple<Parameter<Parameters>...> parameters_;
};

// The term that applies `run` to the call's arguments.
template <typename Result, typename... Parameters>
Term apply(Builder& builder, const Call& call, Result (*run)(Evaluation&, Parameters...)) {
  if (call.arguments.size() != sizeof...(Parameters)) {
    throw std::logic_error("a function's signature does not match its code");
  }
  using Applied = CallNode<std::index_sequence_for<Parameters...>, Result, Parameters...>;
  return builder.add(std::unique_ptr<Node>(new Applied(run, builder, call.arguments)), call.range,
                     call.arguments, call.function->needs == Needs::Nothing);
}

template <typename Result, typename... Parameters>
Function::Function(std::string_view signature, std::string_view help,
                   Result (*run)(Evaluation&, Parameters...), Needs needs)
    : signature(signature),
      help(help),
      needs(needs),
      compile([](Builder& builder, const Call& call) {
        using Run = Result (*)(Evaluation&, Parameters...);
        return expr::apply(builder, call, reinterpret_cast<Run>(call.function->run));
      }),
      run(reinterpret_cast<void (*)()>(run)) {}

}  // namespace headrace::expr
