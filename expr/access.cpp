#include "expr/access.h"

#include <fmt/format.h>

namespace headrace::expr {
namespace {

class Field final : public Node {
 public:
  explicit Field(FieldPath path) : path_(std::move(path)) {}

  Value evaluate(Evaluation& evaluation) const override {
    return value_or_null(path_.find(evaluation.record->root));
  }

 private:
  FieldPath path_;
};

template <bool kAsInPath>
class Element final : public Node {
 public:
  Element(Operand base, Operand key) : base_(base), key_(key) {}

  Value evaluate(Evaluation& evaluation) const override {
    const Value base = base_.evaluate(evaluation);
    if (base.is_null() || (kAsInPath && !base.is_container())) return {};
    const Value key = key_.evaluate(evaluation);
    if (key.is_null()) return {};
    if (!base.is_container()) {
      return evaluation.fail(fmt::format("{} is not a list or a map, so it has no element {}",
                                         describe(evaluation, base), describe(evaluation, key)));
    }
    if (is_number(key) || (base.is_list() && !kAsInPath)) {
      return item_at(base.items(), to_integer(evaluation, key));
    }
    return value_or_null(base.field(to_text(evaluation, key)));
  }

 private:
  Operand base_, key_;
};

class Unwrap final : public Node {
 public:
  explicit Unwrap(Operand item) : item_(item) {}

  Value evaluate(Evaluation& evaluation) const override {
    const Value item = item_.evaluate(evaluation);
    return item.is_map() ? value_or_null(item.field(std::string_view("value"))) : item;
  }

 private:
  Operand item_;
};

}  // namespace

std::unique_ptr<Node> make_unwrap(Operand item) { return std::make_unique<Unwrap>(item); }

std::unique_ptr<Node> make_field(FieldPath path) {
  return std::make_unique<Field>(std::move(path));
}

std::unique_ptr<Node> make_element(Operand base, Operand key) {
  return std::make_unique<Element<false>>(base, key);
}

std::unique_ptr<Node> make_path_step(Operand base, Operand key) {
  return std::make_unique<Element<true>>(base, key);
}

}  // namespace headrace::expr
