#include "expr/builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "expr/access.h"

namespace headrace::expr {
namespace {

// A result larger than this is worked out when it is needed, not kept.
constexpr std::size_t kMaxFoldedBytes = std::size_t{1} << 20;

std::size_t bytes_in(Value value) {
  if (value.is_text()) return value.as_text().size();
  std::size_t bytes = sizeof(Value);
  if (value.is_container()) {
    for (const Value& item : value.items()) bytes += bytes_in(item);
  }
  return bytes;
}

void add_once(std::vector<FieldPath>& paths, const FieldPath& path) {
  if (!std::ranges::contains(paths, path.text(), &FieldPath::text)) paths.push_back(path);
}

}  // namespace

void check_depth(int depth, Range range) {
  if (depth <= kMaxExpressionDepth) return;
  refuse(range, fmt::format("the expression nests more than {} levels deep", kMaxExpressionDepth),
         "Each operator in a chain is a level. Split the work over several fields.");
}

Term Builder::constant(Value value, Range range) {
  // Shared, so that a record that is given a list copies it before changing it.
  return {.operand = {.constant = value.copy_into(program_.constants).share()}, .range = range};
}

Term Builder::add(std::unique_ptr<Node> node, Range range, std::span<const Term> inputs,
                  bool pure) {
  Term term{.operand = {.node = node.get()}, .range = range, .invariant = pure};
  for (const Term& input : inputs) {
    term.depth = std::max(term.depth, input.depth + 1);
    term.invariant = term.invariant && input.invariant;
  }
  check_depth(term.depth, range);
  if (term.invariant) {
    start_evaluation();
    const Value value = node->evaluate(evaluation_);
    if (evaluation_.failed()) {
      failures_.emplace(evaluation_.error, range);
    } else if (bytes_in(value) > kMaxFoldedBytes) {
      term.invariant = false;
    } else if (!value.is_map() && value.depth() <= 1) {  // A map's shape belongs to one thread.
      term.operand = constant(value, range).operand;
      return term;
    }
  }
  program_.nodes.push_back(std::move(node));
  return term;
}

Term Builder::field(const FieldPath& path, Range range) {
  note_read(path);
  return add(make_field(path), range, {}, false);
}

void Builder::use_record(Range range) {
  if (!scope_.has_record) {
    refuse(range, "there is no record here",
           "This is worked out before any record is read. Use a parameter or a constant.");
  }
  piece_.uses_record = true;
}

void Builder::note_read(const FieldPath& path) { add_once(piece_.fields_read, path); }

Part Builder::finish_piece(const Term& term, std::string_view source) {
  if (term.invariant) evaluate_now(term);
  piece_.source = source;
  piece_.operand = term.operand;
  return std::exchange(piece_, {});
}

Part Builder::finish_template(const Term& term, std::string_view source, std::vector<Part> pieces) {
  for (const Part& piece : pieces) {
    piece_.uses_record = piece_.uses_record || piece.uses_record;
    piece_.uses_drift = piece_.uses_drift || piece.uses_drift;
    for (const FieldPath& path : piece.fields_read) note_read(path);
  }
  piece_.pieces = std::move(pieces);
  return finish_piece(term, source);
}

Value Builder::evaluate_now(const Term& term) {
  if (!term.invariant) {
    refuse(term.range, "this must be known before the pipeline runs",
           "Use a constant or a parameter.");
  }
  start_evaluation();
  const Value value = term.operand.evaluate(evaluation_);
  if (evaluation_.failed()) {
    const Range first = failures_.emplace(evaluation_.error, term.range).first->second;
    const bool within = first.begin >= term.range.begin && first.end <= term.range.end;
    refuse(within ? first : term.range, evaluation_.error);
  }
  return value;
}

void Builder::start_evaluation() {
  scratch_.memory.reset();
  evaluation_.error.clear();
}

}  // namespace headrace::expr
