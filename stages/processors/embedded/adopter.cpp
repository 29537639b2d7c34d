#include "stages/processors/embedded/adopter.h"

#include <algorithm>
#include <functional>

namespace headrace::embedded {

// Writers read past the end of text that is marked as plain, so the copy is padded too.
Adopter::Adopter(const Batch& from, Memory& into)
    : input_(from.input.view()),
      memory_(into),
      copy_(into.arena.allocate<char>(input_.size() + Buffer::kPadding)) {
  input_.copy(copy_, input_.size());
}

Value Adopter::adopt(const Value& value) {
  if (value.is_text()) return adopt_text(value);
  if (!value.is_container()) return value.copy_into(memory_);
  Value copy;
  if (value.is_list()) {
    copy = Value::list(value.items(), memory_);
  } else {
    const Shape*& shape = shapes_[value.shape()];
    if (shape == nullptr)
      shape = memory_.shapes.of(value.shape()->names(), value.shape()->from_header());
    copy = Value::map(shape, memory_, Value::kSpareFields);
  }
  std::ranges::transform(value.items(), copy.own_items(memory_).begin(),
                         [this](const Value& item) { return adopt(item); });
  return copy;
}

Value Adopter::adopt_text(const Value& value) {
  const std::string_view text = value.as_text();
  const std::less<> is_before;
  if (is_before(text.data(), input_.begin()) || !is_before(text.data(), input_.end()))
    return value.copy_into(memory_);
  return Value::text({copy_ + (text.data() - input_.data()), text.size()},
                     {.json_plain = value.is_json_plain()});
}

}  // namespace headrace::embedded
