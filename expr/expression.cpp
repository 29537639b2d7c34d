#include "expr/expression.h"

#include "expr/parser.h"
#include "expr/program.h"

namespace headrace {

Value Evaluation::fail(std::string message) {
  if (!failed()) error = std::move(message);
  return {};
}

Expression::Expression() {
  static const auto empty =
      std::make_shared<const expr::Part>(expr::Part{.operand = {.constant = Value::text("")}});
  part_ = empty;
}

Expression::Expression(std::shared_ptr<const expr::Part> part) : part_(std::move(part)) {}

Expression Expression::compile(std::string_view source, const Scope& scope) {
  const auto program = std::make_shared<expr::Program>();
  expr::parse_template(source, scope, *program);
  return Expression({program, &program->whole});
}

Value Expression::evaluate(Evaluation& evaluation) const {
  return part_->operand.evaluate(evaluation);
}

bool Expression::evaluate_condition(Evaluation& evaluation) const {
  return part_->operand.test(evaluation);
}

std::string_view Expression::evaluate_text(Evaluation& evaluation) const {
  return expr::to_text(evaluation, evaluate(evaluation));
}

const std::string& Expression::source() const { return part_->source; }

const Value* Expression::constant() const {
  return part_->operand.node == nullptr ? &part_->operand.constant : nullptr;
}

bool Expression::uses_record() const { return part_->uses_record; }

bool Expression::uses_drift() const { return part_->uses_drift; }

std::vector<FieldPath> Expression::fields_read() const { return part_->fields_read; }

std::vector<Expression> Expression::parts() const {
  if (part_->pieces.empty() && !source().empty()) return {*this};
  std::vector<Expression> parts;
  for (const expr::Part& piece : part_->pieces) parts.push_back(Expression({part_, &piece}));
  return parts;
}

}  // namespace headrace
