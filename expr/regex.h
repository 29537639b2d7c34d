#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

namespace headrace {

// A compiled regular expression with RE2's syntax, results and linear time. Safe on many threads.
class Regex {
 public:
  // Throws `SyntaxError`.
  explicit Regex(std::string_view pattern);

  // Not counting group 0, the whole match.
  std::size_t group_count() const;

  // `groups[i]` receives group i, with null `data()` where it took no part. `text` is valid UTF-8.
  bool match_whole(std::string_view text, std::span<std::string_view> groups = {}) const;
  // The first match that starts at byte `from` or later.
  bool search(std::string_view text, std::size_t from, std::span<std::string_view> groups) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace headrace
