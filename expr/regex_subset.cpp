#include "expr/regex_subset.h"

#include <absl/strings/ascii.h>

#include "record/text.h"

namespace headrace::expr {
namespace {

// Each method consumes what it names, and is false where that is outside the subset.
class Scanner {
 public:
  explicit Scanner(std::string_view pattern) : rest_(pattern) {}

  bool pattern() {
    while (!rest_.empty()) {
      // A repeat after one of these is met by `character`, which refuses it.
      if (accept("(?:") || accept_any("()|^$")) continue;
      if (!one_character() || !repeat()) return false;
    }
    return true;
  }

 private:
  bool one_character() {
    if (accept("[")) return class_body();
    return accept(".") || accept("\\D") || accept("\\W") || named_class() || character("*+?{}]");
  }

  bool named_class() { return accept("\\d") || accept("\\w"); }

  // A literal or an escape that stands for one.
  bool character(std::string_view special) {
    if (rest_.empty() || special.contains(rest_.front())) return false;
    if (accept("\\")) {
      if (accept_any("tnr")) return true;
      if (rest_.empty() || !absl::ascii_ispunct(rest_.front())) return false;
    }
    rest_.remove_prefix(text::prefix(rest_, 1).size());
    return true;
  }

  // A bare '-' may only come first or last, where it cannot be read as a range.
  bool class_body() {
    accept("^");
    if (rest_.starts_with(']')) return false;
    accept("-");
    while (!accept("]") && !accept("-]")) {
      if (named_class()) continue;
      if (!character("[]-")) return false;
      if (!rest_.starts_with("-]") && accept("-") && !character("[]-")) return false;
    }
    return true;
  }

  bool repeat() {
    if (accept("{")) {
      if (!count() || (accept(",") && !rest_.starts_with('}') && !count()) || !accept("}")) {
        return false;
      }
    } else if (!accept_any("*+?")) {
      return true;
    }
    accept("?");
    return true;
  }

  // RE2 reads a count with a leading zero, or very many digits, as literal text.
  bool count() {
    if (accept("0")) return true;
    int digits = 0;
    while (accept_any("0123456789")) ++digits;
    return digits >= 1 && digits <= 3;
  }

  bool accept(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  bool accept_any(std::string_view bytes) {
    if (rest_.empty() || !bytes.contains(rest_.front())) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view rest_;
};

}  // namespace

bool engines_agree_on(std::string_view pattern) { return Scanner(pattern).pattern(); }

}  // namespace headrace::expr
