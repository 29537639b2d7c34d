#include "expr/regex.h"

#include <absl/container/inlined_vector.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "expr/regex_groups.h"
#include "expr/regex_jit.h"
#include "expr/regex_subset.h"
#include "record/field_path.h"
#include "record/text.h"

namespace headrace {
namespace {

using expr::JitRegex;

// The first two bytes as a number, which sorts as the texts do.
unsigned leading_bytes(std::string_view text) {
  const auto byte = [&](std::size_t at) {
    return at < text.size() ? static_cast<unsigned char>(text[at]) : 0U;
  };
  return byte(0) << 8 | byte(1);
}

// In a view without data, a group that matched nothing would look like one that took no part.
std::string_view with_data(std::string_view text) { return text.data() == nullptr ? "" : text; }

[[noreturn]] void refuse(std::string_view pattern, std::string_view reason,
                         std::string_view culprit, std::string hint = {}) {
  const std::size_t at = culprit.empty() ? std::string_view::npos : pattern.find(culprit);
  const bool found = at != std::string_view::npos;
  throw SyntaxError(fmt::format("'{}' is not a valid regular expression: {}", pattern, reason),
                    found ? at : 0, found ? culprit.size() : pattern.size(), std::move(hint));
}

void check(std::string_view pattern, const RE2& re2) {
  if (!re2.ok()) {
    const bool perl = re2.error_code() == RE2::ErrorBadPerlOp ||
                      re2.error_code() == RE2::ErrorBadEscape ||
                      re2.error_code() == RE2::ErrorRepeatOp;
    // RE2 ends its message with a piece of the pattern, which could be a piece of a masked value.
    refuse(
        pattern, re2.error().substr(0, re2.error().find(": ")), re2.error_arg(),
        perl ? "The syntax is RE2's: no look-around, back-references or possessive repeats." : "");
  }
  for (auto at = pattern.find('\\'); at != std::string_view::npos;
       at = pattern.find('\\', at + 2)) {
    if (pattern.substr(at, 2) == "\\Q") at = std::min(pattern.find("\\E", at), pattern.size());
    if (pattern.substr(at, 2) == "\\C") refuse(pattern, "a byte is not a whole character", "\\C");
  }
}

}  // namespace

struct Regex::Compiled {
  explicit Compiled(std::string_view pattern) : re2(with_re2_group_names(pattern), RE2::Quiet) {
    check(pattern, re2);
    if (!expr::engines_agree_on(pattern)) return;
    whole = JitRegex(pattern, true);
    anywhere = JitRegex(pattern, false);
    std::string min;
    std::string max;
    if (re2.PossibleMatchRange(&min, &max, 2)) {
      lowest = leading_bytes(min);
      highest = leading_bytes(max);
    }
  }

  bool match_with_re2(std::string_view text, std::size_t from, RE2::Anchor anchor,
                      std::span<std::string_view> groups) const {
    absl::InlinedVector<re2::StringPiece, 16> pieces(groups.size());
    if (!re2.Match({text.data(), text.size()}, from, text.size(), anchor, pieces.data(),
                   static_cast<int>(pieces.size()))) {
      return false;
    }
    for (std::size_t i = 0; i < groups.size(); ++i)
      groups[i] = {pieces[i].data(), pieces[i].size()};
    return true;
  }

  RE2 re2;
  JitRegex whole;
  JitRegex anywhere;
  // The `leading_bytes` of a text that matches whole lie between these.
  unsigned lowest = 0;
  unsigned highest = 0xFFFF;
};

Regex::Regex(std::string_view pattern)
    : compiled_(std::make_shared<Compiled>(with_data(pattern))) {}

std::size_t Regex::group_count() const { return compiled_->re2.NumberOfCapturingGroups(); }

bool Regex::match_whole(std::string_view text, std::span<std::string_view> groups) const {
  const unsigned start = leading_bytes(text);
  if (start < compiled_->lowest || start > compiled_->highest) return false;
  text = with_data(text);
  const JitRegex::Result quick = compiled_->whole.match(text, 0, groups);
  if (quick != JitRegex::Result::GaveUp) return quick == JitRegex::Result::Match;
  return compiled_->match_with_re2(text, 0, RE2::ANCHOR_BOTH, groups);
}

bool Regex::search(std::string_view text, std::size_t from,
                   std::span<std::string_view> groups) const {
  text = with_data(text);
  const auto splits_character = [&](std::size_t at) {
    return at < text.size() && text::is_continuation(text[at]);
  };
  for (;; ++from) {
    while (splits_character(from)) ++from;
    if (from > text.size()) return false;
    const JitRegex::Result quick = compiled_->anywhere.match(text, from, groups);
    if (quick != JitRegex::Result::GaveUp) return quick == JitRegex::Result::Match;
    if (!compiled_->match_with_re2(text, from, RE2::UNANCHORED, groups)) return false;
    if (groups.empty()) return true;
    // RE2 finds `\B` between the bytes of one character too.
    from = static_cast<std::size_t>(groups[0].data() - text.data());
    if (!splits_character(from)) return true;
  }
}

}  // namespace headrace
