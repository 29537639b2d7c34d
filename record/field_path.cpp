#include "record/field_path.h"

#include <fmt/format.h>

#include <algorithm>

#include "record/scalar.h"
#include "record/text.h"

namespace headrace {
namespace {

// `*` is any run of characters, and `?` is one.
bool matches_pattern(std::string_view pattern, std::string_view name) {
  std::size_t p = 0;
  std::size_t n = 0;
  std::size_t star = std::string_view::npos;
  std::size_t resume = 0;
  while (n < name.size()) {
    if (p < pattern.size() && pattern[p] == '*') {
      star = p++;
      resume = n;
    } else if (p < pattern.size() && pattern[p] == '?') {
      ++p;
      n += text::prefix(name.substr(n), 1).size();
    } else if (p < pattern.size() && pattern[p] == name[n]) {
      ++p;
      ++n;
    } else if (star != std::string_view::npos) {
      p = star + 1;
      n = resume += text::prefix(name.substr(resume), 1).size();
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', p) == std::string_view::npos;
}

}  // namespace

std::string path_step(std::string_view name) {
  if (!name.empty() && name.find_first_of("/[]*?'\"\\") == std::string_view::npos) {
    return fmt::format("/{}", name);
  }
  std::string step = "/'";
  for (const char c : name) {
    if (c == '\'' || c == '\\') step += '\\';
    step += c;
  }
  return step + '\'';
}

FieldPath::Step FieldPath::parse_name(std::string_view text, std::size_t& at) {
  const std::size_t start = at;
  if (at < text.size() && (text[at] == '\'' || text[at] == '"')) {
    std::string name;
    for (++at; at < text.size() && text[at] != text[start]; ++at) {
      if (text[at] == '\\' && at + 1 < text.size()) ++at;
      name += text[at];
    }
    if (at++ == text.size()) {
      throw SyntaxError("the field path has a quote that is never closed", start, 1);
    }
    return {Step::Name, FieldName(std::move(name))};
  }
  at = std::min(text.find_first_of("/[", at), text.size());
  const std::string name(text.substr(start, at - start));
  if (name.empty()) throw SyntaxError("the field path has no name after a '/'", start - 1, 1);
  const bool pattern = name.find_first_of("*?") != std::string::npos;
  return {pattern ? Step::NamePattern : Step::Name, FieldName(name)};
}

FieldPath::Step FieldPath::parse_index(std::string_view text, std::size_t& at) {
  const std::size_t start = at;
  const std::size_t close = text.find(']', at);
  if (close != std::string_view::npos) {
    const std::string_view inside = text.substr(start, close - start);
    at = close + 1;
    if (inside == "*") return {Step::AnyIndex, FieldName("")};
    const std::int64_t index = parse_integer(inside).value_or(-1);
    if (index >= 0) return {Step::Index, FieldName(""), static_cast<std::size_t>(index)};
  }
  throw SyntaxError("an index in a field path is a number from 0, or '*', in brackets", start - 1,
                    1, "Quote a name that holds a bracket: /'size [cm]'.");
}

FieldPath FieldPath::parse(std::string_view text) {
  FieldPath path;
  path.text_ = text;
  if (text == "/") return path;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    const char opener = text[at++];
    if (opener != '/' && opener != '[') {
      throw SyntaxError(
          fmt::format("'{}' is not a field path", text), at - 1, 1,
          at == 1 ? fmt::format("A path starts with '/': /{}", text) : "Expected '/' or '[' here.");
    }
    path.steps_.push_back(opener == '/' ? parse_name(text, at) : parse_index(text, at));
    path.steps_.back().start = start;
    if (path.steps_.size() > kMaxDepth) {
      throw SyntaxError(fmt::format("the field path has more than {} steps", kMaxDepth));
    }
  }
  return path;
}

FieldPath FieldPath::child(std::string_view name) const {
  return parse((is_root() ? "" : text_) + path_step(name));
}

FieldPath FieldPath::child(std::size_t index) const {
  return parse(fmt::format("{}[{}]", is_root() ? "" : text_, index));
}

FieldPath FieldPath::parent() const {
  return is_root() ? *this : parse(text_.substr(0, steps_.back().start));
}

const FieldName* FieldPath::name() const {
  return !is_root() && steps_.back().kind == Step::Name ? &steps_.back().name : nullptr;
}

bool FieldPath::has_wildcards() const {
  return std::ranges::any_of(steps_,
                             [](const Step& step) { return step.kind >= Step::NamePattern; });
}

template <typename Visit>
void FieldPath::each_slot(const Step& step, const Value& parent, bool alike, Visit visit) {
  if (!parent.is_container()) return;
  const std::size_t size = parent.items().size();
  if (step.kind == Step::Index) {
    if (step.index < size) visit(step.index);
  } else if (step.kind == Step::AnyIndex) {
    for (std::size_t slot = 0; slot < size; ++slot) visit(slot);
  } else if (parent.is_list()) {
    return;
  } else if (step.kind == Step::NamePattern) {
    const Shape* shape = parent.shape();
    const bool loose = alike || shape->from_header();
    const std::string pattern = loose ? text::fold(step.name.text()) : step.name.text();
    for (std::size_t slot = 0; slot < size; ++slot) {
      const std::string_view name = shape->name(slot);
      if (loose ? matches_pattern(pattern, text::fold(alike ? without_repeat_mark(name) : name)) ||
                      matches_pattern(pattern, text::fold(name))
                : matches_pattern(pattern, name)) {
        visit(slot);
      }
    }
  } else if (alike) {
    for (const std::uint32_t slot : parent.shape()->find_alike(step.name)) visit(slot);
  } else if (const int slot = parent.shape()->find(step.name); slot != Shape::kAbsent) {
    visit(slot);
  }
}

void FieldPath::each_slot_of(int step, const Value& container, bool alike,
                             absl::FunctionRef<void(std::size_t slot)> visit) const {
  each_slot(steps_[step], container, alike, visit);
}

const Value* FieldPath::find_from(std::size_t step, const Value& value) const {
  if (step == steps_.size()) return &value;
  const Value* found = nullptr;
  each_slot(steps_[step], value, false, [&](std::size_t slot) {
    if (found == nullptr) found = find_from(step + 1, value.items()[slot]);
  });
  return found;
}

Value* FieldPath::find_own(Value& root, Memory& memory) const {
  Value* value = &root;
  for (const Step& step : steps_) {
    Value* const parent = std::exchange(value, nullptr);
    each_slot(step, *parent, false,
              [&](std::size_t slot) { value = &parent->own_item(slot, memory); });
    if (value == nullptr) break;
  }
  return value;
}

bool FieldPath::set(Value& root, Value value, Memory& memory) const {
  if (steps_.size() != 1 || steps_[0].kind != Step::Name || !root.is_map())
    return set_from(0, root, value, memory);
  root.set_field(steps_[0].name, value.share(), memory);
  return true;
}

bool FieldPath::set_from(std::size_t step, Value& target, const Value& value,
                         Memory& memory) const {
  if (step == steps_.size()) {
    target = Value(value).share();
    return true;
  }
  const Step& next = steps_[step];
  const bool last = step + 1 == steps_.size();
  if (last && next.kind == Step::Name && target.is_map()) {
    target.set_field(next.name, Value(value).share(), memory);
    return true;
  }
  if (last && next.kind == Step::Index && target.is_list() && next.index == target.items().size()) {
    target.append_item(value, memory);
    return true;
  }
  // A wildcard that matches nothing has nothing to set, which is no failure.
  bool done = next.kind >= Step::NamePattern;
  each_slot(next, target, false, [&](std::size_t slot) {
    done |= set_from(step + 1, target.own_item(slot, memory), value, memory);
  });
  return done;
}

void FieldPath::visit_alike(const Value& root, absl::FunctionRef<void(const Value&)> visit) const {
  visit_from(0, root, visit);
}

void FieldPath::visit_from(std::size_t step, const Value& value,
                           absl::FunctionRef<void(const Value&)> visit) const {
  if (step == steps_.size()) return visit(value);
  each_slot(steps_[step], value, true,
            [&](std::size_t slot) { visit_from(step + 1, value.items()[slot], visit); });
}

void FieldPath::change_alike(Value& root, Memory& memory,
                             absl::FunctionRef<void(Value&)> change) const {
  if (steps_.size() != 1 || steps_[0].kind != Step::Name)
    return change_from(0, root, memory, change);
  if (!root.is_map()) return;
  for (const std::uint32_t slot : root.shape()->find_alike(steps_[0].name))
    change(root.own_item(slot, memory));
}

void FieldPath::change_from(std::size_t step, Value& value, Memory& memory,
                            absl::FunctionRef<void(Value&)> change) const {
  if (step == steps_.size()) return change(value);
  each_slot(steps_[step], value, true, [&](std::size_t slot) {
    change_from(step + 1, value.own_item(slot, memory), memory, change);
  });
}

}  // namespace headrace
