#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "record/value.h"

namespace headrace {

// Text that does not parse: a path, a regular expression or an expression.
class SyntaxError : public std::runtime_error {
 public:
  explicit SyntaxError(const std::string& message, std::size_t offset = 0, std::size_t length = 0,
                       std::string hint = {})
      : std::runtime_error(message), offset(offset), length(length), hint(std::move(hint)) {}

  std::size_t offset;  // The faulty span, in bytes.
  std::size_t length;
  std::string hint;
};

// A compiled address within a record: `/a/b[0]`, `/'km/h'`, `/items[*]/price_*`. Immutable.
class FieldPath {
 public:
  // The root.
  FieldPath() = default;
  // Throws `SyntaxError`.
  static FieldPath parse(std::string_view text);

  FieldPath child(std::string_view name) const;
  FieldPath child(std::size_t index) const;

  const std::string& text() const { return text_; }
  bool is_root() const { return steps_.empty(); }
  int depth() const { return static_cast<int>(steps_.size()); }
  bool has_wildcards() const;
  // The root's is the root.
  FieldPath parent() const;
  // That of the last step, if it is a plain name.
  const FieldName* name() const;

  // Null where the path leads nowhere. A wildcard gives its first match.
  const Value* find(const Value& root) const {
    if (steps_.size() == 1 && steps_[0].kind == Step::Name) [[likely]] {
      return root.field(steps_[0].name);
    }
    return find_from(0, root);
  }

  // Likewise, for a path without wildcards, and a value that is then changed.
  Value* find_own(Value& root, Memory& memory) const;

  // Replaces the value, adds the field, or appends at the index after a list's last.
  // False where the parent does not exist.
  [[nodiscard]] bool set(Value& root, Value value, Memory& memory) const;

  // The slots of `container` that one step leads to. With `alike`, as below.
  void each_slot_of(int step, const Value& container, bool alike,
                    absl::FunctionRef<void(std::size_t slot)> visit) const;

  // Every value that the path could mean, with names matched as `Shape::find_alike` does. This is
  // for hiding data, where a miss is worse than a match too many.
  void visit_alike(const Value& root, absl::FunctionRef<void(const Value&)> visit) const;
  void change_alike(Value& root, Memory& memory, absl::FunctionRef<void(Value&)> change) const;

 private:
  struct Step {
    enum Kind : std::uint8_t { Name, Index, NamePattern, AnyIndex } kind;
    FieldName name;
    std::size_t index = 0;
    std::size_t start = 0;  // In the text.
  };

  static Step parse_name(std::string_view text, std::size_t& at);
  static Step parse_index(std::string_view text, std::size_t& at);
  template <typename Visit>
  static void each_slot(const Step& step, const Value& parent, bool alike, Visit visit);

  const Value* find_from(std::size_t step, const Value& value) const;
  bool set_from(std::size_t step, Value& target, const Value& value, Memory& memory) const;
  void visit_from(std::size_t step, const Value& value,
                  absl::FunctionRef<void(const Value&)> visit) const;
  void change_from(std::size_t step, Value& value, Memory& memory,
                   absl::FunctionRef<void(Value&)> change) const;

  std::string text_;
  std::vector<Step> steps_;
};

// `name` as a path step, quoted where it must be: "/a", "/'km/h'".
std::string path_step(std::string_view name);

}  // namespace headrace
