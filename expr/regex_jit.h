#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

struct pcre2_real_code_8;

namespace headrace::expr {

// A pattern as machine code, made by PCRE2. It backtracks, so it takes only short texts and gives
// up early: the time that it can waste before RE2 takes over does not grow with the input.
class JitRegex {
 public:
  enum class Result : std::uint8_t { Match, NoMatch, GaveUp };

  // Always gives up.
  JitRegex() = default;
  // The same, if PCRE2 cannot compile `pattern` or this machine allows no JIT.
  JitRegex(std::string_view pattern, bool whole_text);

  Result match(std::string_view text, std::size_t from, std::span<std::string_view> groups) const;

 private:
  struct Free {
    void operator()(pcre2_real_code_8* code) const;
  };

  std::unique_ptr<pcre2_real_code_8, Free> code_;
};

}  // namespace headrace::expr
