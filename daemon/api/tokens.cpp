#include "daemon/api/tokens.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <openssl/crypto.h>

#include "daemon/state_files.h"
#include "record/text.h"
#include "runtime/files/file_system.h"

namespace headrace::daemon {
namespace {

namespace fs = std::filesystem;

std::string token_in(const fs::path& file) {
  constexpr std::size_t kShortest = 16;
  if (!exists(file)) FileSystem::real().replace_file(file, random_token(), Access::OwnerOnly);
  if ((status(file).permissions() & (fs::perms::group_all | fs::perms::others_all)) !=
      fs::perms::none) {
    throw std::runtime_error(fmt::format(
        "others can use {}; delete it to get a new token, or make it owner-only", file.native()));
  }
  std::string token = read_file(file, 4096);
  absl::StripAsciiWhitespace(&token);
  if (token.size() < kShortest) {
    throw std::runtime_error(
        fmt::format("the token in {} is under {} characters; delete it to get a new one",
                    file.native(), kShortest));
  }
  return token;
}

bool is_equal(std::string_view a, std::string_view b) {
  return a.size() == b.size() && ::CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace

std::string random_token() {
  std::string bytes(32, '\0');
  if (::getentropy(bytes.data(), bytes.size()) != 0) throw_errno("make", "a token");
  return absl::BytesToHexString(bytes);
}

Tokens::Tokens(const fs::path& state)
    : full_(token_in(state / kTokenFile)), read_(token_in(state / kReadTokenFile)) {}

Right Tokens::right_of(std::string_view authorization) const {
  const std::size_t space = authorization.find(' ');
  if (space == std::string_view::npos || text::fold(authorization.substr(0, space)) != "bearer")
    return Right::None;
  const std::string_view token = authorization.substr(space + 1);
  return is_equal(token, full_) ? Right::Full : is_equal(token, read_) ? Right::Read : Right::None;
}

}  // namespace headrace::daemon
