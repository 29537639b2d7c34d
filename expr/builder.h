#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "expr/compiled_cache.h"
#include "expr/program.h"
#include "expr/range.h"

namespace headrace::expr {

// A compiled piece of an expression, with what the compiler knows about it.
struct Term {
  Operand operand;
  Range range;
  int depth = 0;
  // The same on every run. It is still a node if it fails, or gives what threads cannot share.
  bool invariant = true;
  // The function, where the term is just a call of one.
  std::string_view function;

  bool is_constant() const { return operand.node == nullptr; }
};

// Refuses a depth past `kMaxExpressionDepth`.
void check_depth(int depth, Range range);

// Adds nodes to a program, folds those that are constant, and notes what the others read.
class Builder {
 public:
  Builder(Program& program, const Scope& scope) : program_(program), scope_(scope) {}

  const Scope& scope() const { return scope_; }

  // Copies `value`, which is a scalar or a list of scalars.
  Term constant(Value value, Range range);
  // `pure` says that the node depends on its `inputs` alone.
  Term add(std::unique_ptr<Node> node, Range range, std::span<const Term> inputs, bool pure = true);
  // `path` in the record.
  Term field(const FieldPath& path, Range range);

  // `term`, which must be invariant, converted by one of the `to_` functions. Text lasts until the
  // builder is next used.
  template <typename Result>
  Result known(const Term& term, Result (*convert)(Evaluation&, Value)) {
    const Result result = convert(evaluation_, evaluate_now(term));
    if (evaluation_.failed()) refuse(term.range, evaluation_.error);
    return result;
  }
  // `text` as a path, a regular expression or a charset; `range` is blamed if it is malformed.
  // Paths with the same text are copies of one, so a shape need remember their slot only once.
  template <typename Compiled>
  static const Compiled& compile(std::string_view text, Range range) {
    try {
      return compile_cached<Compiled>(text);
    } catch (const SyntaxError& error) {
      refuse(range, error.what(), error.hint);
    }
  }

  void use_record(Range range);
  void use_drift() { piece_.uses_drift = true; }
  void note_read(const FieldPath& path);

  // Ends a piece of the template. One that can only fail is refused.
  Part finish_piece(const Term& term, std::string_view source);
  // The template that `pieces` make up, which `term` evaluates.
  Part finish_template(const Term& term, std::string_view source, std::vector<Part> pieces);

 private:
  Value evaluate_now(const Term& term);
  void start_evaluation();

  Program& program_;
  const Scope& scope_;
  Part piece_;
  Batch scratch_;
  Evaluation evaluation_{scratch_};
  // Where each failure of a constant first arose.
  std::map<std::string, Range> failures_;
};

}  // namespace headrace::expr
