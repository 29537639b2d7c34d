#include "expr/regex_jit.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <new>
#include <string>

namespace headrace::expr {
namespace {

constexpr std::size_t kMaxTextBytes = 256;
constexpr std::uint32_t kMatchLimit = 1000;
constexpr std::uint32_t kMaxGroups = 32;  // With group 0.

// With its start-up optimisations, the JIT of PCRE2 10.42 misses some matches that follow
// alternatives of unequal length, such as that of `(b|)b+.` in "bb".
constexpr std::uint32_t kOptions = PCRE2_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_NO_START_OPTIMIZE;

template <typename Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

template <typename Object>
Owned<Object> own(Object* object, void (*free)(Object*)) {
  if (object == nullptr) throw std::bad_alloc();
  return {object, free};
}

struct Workspace {
  Workspace() { pcre2_set_match_limit(context.get(), kMatchLimit); }

  Owned<pcre2_match_data> data =
      own(pcre2_match_data_create(kMaxGroups, nullptr), pcre2_match_data_free);
  Owned<pcre2_match_context> context =
      own(pcre2_match_context_create(nullptr), pcre2_match_context_free);
  const PCRE2_SIZE* offsets = pcre2_get_ovector_pointer(data.get());
};

PCRE2_SPTR bytes_of(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

}  // namespace

void JitRegex::Free::operator()(pcre2_code* code) const { pcre2_code_free(code); }

JitRegex::JitRegex(std::string_view pattern, bool whole_text) {
  // The JIT ignores anchoring that is asked for at match time.
  const std::string source =
      whole_text ? "\\A(?:" + std::string(pattern) + ")\\z" : std::string(pattern);
  const auto context = own(pcre2_compile_context_create(nullptr), pcre2_compile_context_free);
  pcre2_set_newline(context.get(), PCRE2_NEWLINE_LF);
  int error = 0;
  PCRE2_SIZE error_offset = 0;
  code_.reset(pcre2_compile(bytes_of(source), source.size(), kOptions, &error, &error_offset,
                            context.get()));
  if (code_ != nullptr && pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE) != 0) code_.reset();
}

JitRegex::Result JitRegex::match(std::string_view text, std::size_t from,
                                 std::span<std::string_view> groups) const {
  if (code_ == nullptr || text.size() > kMaxTextBytes) return Result::GaveUp;
  thread_local const Workspace workspace;
  const int count = pcre2_jit_match(code_.get(), bytes_of(text), text.size(), from, 0,
                                    workspace.data.get(), workspace.context.get());
  if (count == PCRE2_ERROR_NOMATCH) return Result::NoMatch;
  if (count <= 0) return Result::GaveUp;  // 0 is a match with too many groups.
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const PCRE2_SIZE* pair = workspace.offsets + 2 * std::min<std::size_t>(i, kMaxGroups);
    const bool took_part = i < static_cast<std::size_t>(count) && pair[0] != PCRE2_UNSET;
    groups[i] =
        took_part ? std::string_view(text.data() + pair[0], pair[1] - pair[0]) : std::string_view();
  }
  return Result::Match;
}

}  // namespace headrace::expr
