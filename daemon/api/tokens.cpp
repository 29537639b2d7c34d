#include "daemon/api/tokens.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include "daemon/protocol/random_token.h"
#include "daemon/protocol/state_files.h"
#include "runtime/files/file_system.h"
#include "runtime/http/bearer.h"

namespace headrace::daemon {
namespace {

namespace fs = std::filesystem;

std::string token_in(const fs::path& file) {
  if (!exists(file)) FileSystem::real().replace_file(file, random_token(), Access::OwnerOnly);
  if ((status(file).permissions() & (fs::perms::group_all | fs::perms::others_all)) !=
      fs::perms::none) {
    throw std::runtime_error(fmt::format(
        "others can use {}; delete it to get a new token, or make it owner-only", file.native()));
  }
  std::string token = read_file(file, 4096);
  absl::StripAsciiWhitespace(&token);
  if (token.size() < http::kShortestToken) {
    throw std::runtime_error(
        fmt::format("the token in {} is under {} characters; delete it to get a new one",
                    file.native(), http::kShortestToken));
  }
  return token;
}

}  // namespace

Tokens::Tokens(const fs::path& state)
    : full_(token_in(state / kTokenFile)), read_(token_in(state / kReadTokenFile)) {}

Right Tokens::right_of(std::string_view authorization) const {
  if (http::bears(authorization, full_)) return Right::Full;
  return http::bears(authorization, read_) ? Right::Read : Right::None;
}

Right Tokens::browser_right_of(std::string_view authorization) const {
  constexpr absl::string_view kScheme = "Basic ";
  const absl::string_view header(authorization.data(), authorization.size());
  std::string login;
  if (!absl::StartsWithIgnoreCase(header, kScheme) ||
      !absl::Base64Unescape(header.substr(kScheme.size()), &login)) {
    return right_of(authorization);
  }
  return std::min(right_of("Bearer " + login.substr(login.find(':') + 1)), Right::Read);
}

}  // namespace headrace::daemon
