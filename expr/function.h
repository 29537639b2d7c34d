#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "expr/builder.h"

// The function table. To add a function, add a row to a group under functions/.
namespace headrace::expr {

struct Function;

struct Call {
  const Function* function;
  Range range;
  std::vector<Term> arguments;
};

// What a function depends on besides its arguments.
enum class Needs : std::uint8_t {
  Nothing,       // So it is folded when its arguments are constant.
  Record,        // Its attributes, or the fields that its path arguments name.
  WholeRecord,   // Any of its fields.
  FieldName,     // The name of `Evaluation::field`.
  Field,         // Anything else about that field.
  FieldsAround,  // What holds that field.
  Time,          // `Evaluation::time`.
  Run,           // Something else that changes, such as the clock.
  Drift,         // `Evaluation::drift`.
};

struct Function {
  using Compile = Term (*)(Builder&, const Call&);

  // An ordinary function. The types of `run` say how arguments are converted; see call.h.
  template <typename Result, typename... Parameters>
  Function(std::string_view signature, std::string_view help,
           Result (*run)(Evaluation&, Parameters...), Needs needs = Needs::Nothing);
  // A function that looks at its arguments while it is compiled.
  Function(std::string_view signature, std::string_view help, Compile compile,
           Needs needs = Needs::Nothing)
      : signature(signature), help(help), needs(needs), compile(compile) {}

  std::string_view name() const { return signature.substr(0, signature.find('(')); }
  std::size_t arity() const;

  std::string_view signature;  // str:substring(text, from, to)
  std::string_view help;
  Needs needs;
  Compile compile;
  void (*run)() = nullptr;  // Only `compile` knows its type.
};

const Function* find_function(std::string_view name);
[[noreturn]] void refuse_function(std::string_view name, Range range);
// Checks the call against its row first.
Term compile_call(Builder& builder, const Call& call);

// The groups, in the order that the reference lists them.
std::span<const Function> record_functions();
std::span<const Function> text_functions();
std::span<const Function> pattern_functions();
std::span<const Function> escape_functions();
std::span<const Function> math_functions();
std::span<const Function> time_functions();
std::span<const Function> file_functions();
std::span<const Function> container_functions();
std::span<const Function> base64_functions();
std::span<const Function> directory_functions();
std::span<const Function> context_functions();
std::span<const Function> environment_functions();
std::span<const Function> field_functions();
std::span<const Function> drift_functions();

// Checks how one template's `calls` use `every`.
void check_time_units(std::span<const Call> calls);

}  // namespace headrace::expr
