#include "expr/secrets.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>
#include <shared_mutex>
#include <vector>

#include "record/text.h"

namespace headrace {
namespace {

// A shorter secret turns up inside other words by chance.
constexpr std::size_t kShortestAnywhere = 4;

std::atomic<bool> any_secret{false};

struct Secrets {
  std::shared_mutex mutex;
  std::set<std::string, std::less<>> values;
};

Secrets& secrets() {
  static Secrets all;
  return all;
}

bool is_word_at(std::string_view text, std::size_t at) {
  return at < text.size() && (absl::ascii_isalnum(text[at]) || text[at] == '_');
}

}  // namespace

void remember_secret(std::string_view secret) {
  if (secret.empty()) return;
  const std::unique_lock lock(secrets().mutex);
  secrets().values.emplace(secret);
  any_secret = true;
}

bool has_secrets() { return any_secret; }

std::string hide_secrets(std::string text) {
  if (!any_secret) return text;
  // All are found before any is replaced, so a short secret cannot break up a longer one.
  std::vector<bool> covered;
  const std::shared_lock lock(secrets().mutex);
  for (const std::string& secret : secrets().values) {
    const bool anywhere = text::length(secret) >= kShortestAnywhere;
    for (auto at = text.find(secret); at != std::string::npos; at = text.find(secret, at + 1)) {
      const bool in_word =
          (at > 0 && is_word_at(text, at - 1)) || is_word_at(text, at + secret.size());
      if (!anywhere && in_word) continue;
      covered.resize(text.size());
      std::fill_n(covered.begin() + static_cast<std::ptrdiff_t>(at), secret.size(), true);
    }
  }
  if (covered.empty()) return text;
  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!covered[at]) {
      shown += text[at];
    } else if (at == 0 || !covered[at - 1]) {
      shown += kHidden;
    }
  }
  return shown;
}

}  // namespace headrace
