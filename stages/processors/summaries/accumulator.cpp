#include "stages/processors/summaries/accumulator.h"

#include "record/scalar.h"
#include "runtime/holding/packed_records.h"
#include "stages/processors/summaries/order_key.h"

namespace headrace {
namespace {

bool counts(Measure measure) { return measure <= Measure::CountDistinct; }

void pack_sum(const ExactNumber& sum, Buffer& out) {
  std::string digits;
  const ExactNumber::Term term = sum.as_term(digits);
  pack_number(term.scale, out);
  out.append(static_cast<char>(term.kind));
  pack_text(term.digits, out);
}

ExactNumber::Term unpack_sum(Unpacker& bytes) {
  ExactNumber::Term term{.scale = static_cast<int>(bytes.number()),
                         .kind = static_cast<ExactNumber::Kind>(bytes.byte())};
  const std::string_view digits = bytes.text();
  if (const auto whole = parse_integer(digits)) {
    term.units = *whole;
  } else {
    term.digits = digits;
  }
  return term;
}

}  // namespace

bool Accumulator::prefers(Measure measure, std::string_view order) const {
  if (count_ == 0 || measure == Measure::Last) return true;
  if (!compares(measure)) return false;
  const std::string_view own(picked_.data(), order_size_);
  // Text such as N/A never wins over a number or a datetime.
  if (is_text_key(order) != is_text_key(own)) return is_text_key(own);
  return measure == Measure::Min ? order < own : order > own;
}

std::size_t Accumulator::offer(Measure measure, const Value& value, std::string_view order,
                               Buffer& scratch) {
  if (!prefers(measure, order)) return 0;
  const std::size_t before = picked_.capacity();
  count_ = 1;
  order_size_ = order.size();
  scratch.truncate(0);
  scratch.append(order);
  pack_value(value, scratch);
  picked_ = scratch.view();
  return picked_.capacity() - before;
}

void Accumulator::pack(Measure measure, Buffer& out) const {
  pack_number(count_, out);
  if (count_ == 0 || counts(measure)) return;
  if (sums(measure)) return pack_sum(sum_, out);
  pack_number(order_size_, out);
  pack_text(picked_, out);
}

void Accumulator::add_packed(Measure measure, Unpacker& bytes) {
  const std::uint64_t count = bytes.number();
  if (count > 0 && sums(measure)) {
    sum_.add(unpack_sum(bytes));
  } else if (count > 0 && !counts(measure)) {
    const std::size_t order_size = bytes.number();
    const std::string_view picked = bytes.text();
    if (prefers(measure, picked.substr(0, order_size))) {
      order_size_ = order_size;
      picked_ = picked;
    }
  }
  count_ += count;
}

Value Accumulator::result(Measure measure, Memory& memory) const {
  if (counts(measure)) return Value::integer(static_cast<std::int64_t>(count_));
  if (count_ == 0) return {};
  if (measure == Measure::Sum) return sum_.value(memory.arena);
  if (measure == Measure::Mean) return sum_.divided_by(count_, memory.arena);
  Unpacker bytes(std::string_view(picked_).substr(order_size_));
  const Value value = unpack_value(bytes, memory);
  const bool may_be_number =
      compares(measure) && is_number_key(picked_) && value.is_text() && !value.is_masked();
  const std::optional<Value> number = may_be_number ? parse_number(value.as_text()) : std::nullopt;
  if (!number) return value;
  return number->type() == Type::Double ? Value::decimal(value.as_text()) : *number;
}

}  // namespace headrace
