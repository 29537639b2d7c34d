#include "runtime/http/bearer.h"

#include <absl/strings/match.h>
#include <openssl/crypto.h>

namespace headrace::http {

bool bears(std::string_view authorization, std::string_view token) {
  constexpr absl::string_view kScheme = "Bearer ";
  return authorization.size() == kScheme.size() + token.size() &&
         absl::StartsWithIgnoreCase({authorization.data(), authorization.size()}, kScheme) &&
         ::CRYPTO_memcmp(authorization.data() + kScheme.size(), token.data(), token.size()) == 0;
}

}  // namespace headrace::http
