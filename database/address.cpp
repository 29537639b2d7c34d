#include "database/address.h"

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <libpq-fe.h>

#include <algorithm>
#include <map>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "database/quoted_text.h"
#include "expr/secrets.h"
#include "record/text.h"

namespace headrace::database {
namespace {

constexpr auto kNowhere = std::string_view::npos;

bool names_a_secret(std::string_view word) {
  const std::string folded = text::fold(word);
  return std::ranges::any_of(std::initializer_list<const char*>{"pwd", "pass", "secret", "token"},
                             [&](const char* part) { return folded.find(part) != kNowhere; });
}

[[noreturn]] void throw_malformed_url() {
  throw std::invalid_argument(
      "the URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE. "
      "Percent-encode any @, /, ? or % within a part, or use the setting `password`");
}

// With a stray `@` or `/`, libpq takes part of the password for a host or database, and shows it.
void hide_login(std::string_view url) {
  const std::string_view rest = url.substr(url.find("//") + 2);
  for (const absl::string_view option : absl::StrSplit(std::string(rest), absl::ByAnyChar("?&"))) {
    const std::size_t equals = option.find('=');
    if (equals != kNowhere && absl::EndsWith(option.substr(0, equals), "password"))
      remember_secret(std::string(option.substr(equals + 1)));
  }
  const std::size_t at = rest.rfind('@');
  if (at == kNowhere) return;
  const std::string_view login = rest.substr(0, at);
  const std::size_t colon = login.find(':');
  if (colon != kNowhere) remember_secret(login.substr(colon + 1));
  if (login.find_first_of("@/") != kNowhere || login.find('?') < colon) throw_malformed_url();
}

std::string postgres_name(const std::string& url) {
  hide_login(url);
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  if (!options) throw_malformed_url();
  std::map<std::string, std::string> given;
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->val == nullptr) continue;
    given[option->keyword] = option->val;
    if (option->dispchar[0] == '*') remember_secret(option->val);
  }
  if (given["port"].find_first_not_of("0123456789,") != kNowhere) throw_malformed_url();
  std::string name =
      fmt::format("postgresql://{}{}{}:{}/{}", given["user"], given["user"].empty() ? "" : "@",
                  given["host"], given["port"].empty() ? "5432" : given["port"], given["dbname"]);
  char separator = '?';
  for (const char* key : {"hostaddr", "service", "options"}) {
    if (!given[key].empty())
      name += fmt::format("{}{}={}", std::exchange(separator, '&'), key, given[key]);
  }
  return name;
}

[[noreturn]] void throw_malformed_connection_string() {
  throw std::invalid_argument(
      "the connection string is not of the form KEY=VALUE;KEY=VALUE. Put a value that holds a "
      "semicolon in braces, or use the setting `password`");
}

// Takes a value, bare or in braces, from the start of `rest`.
std::string take_odbc_value(std::string_view& rest) {
  if (rest.starts_with('{')) {
    const std::optional<std::string> value = take_quoted(rest, '}');
    if (!value || (!rest.empty() && rest[0] != ';')) throw_malformed_connection_string();
    return *value;
  }
  const std::string_view value = rest.substr(0, rest.find(';'));
  rest.remove_prefix(value.size());
  return std::string(value);
}

std::string odbc_name(std::string_view rest) {
  std::vector<std::string> shown;
  while (rest.find_first_not_of("; ") != kNowhere) {
    rest.remove_prefix(rest.find_first_not_of("; "));
    const std::size_t equals = rest.find('=');
    if (equals == kNowhere || rest.find(';') < equals) throw_malformed_connection_string();
    const std::string key = text::fold(rest.substr(0, equals));
    rest.remove_prefix(equals + 1);
    const std::string_view before = rest;
    const std::string value = take_odbc_value(rest);
    // Some drivers take a second list of options within one value.
    if (names_a_secret(key) || (value.find('=') != kNowhere && names_a_secret(value))) {
      remember_secret(value);
      if (before.starts_with('{')) remember_secret(before.substr(0, before.size() - rest.size()));
    } else {
      shown.push_back(key + '=' + value);
    }
  }
  if (shown.empty()) throw_malformed_connection_string();
  std::ranges::sort(shown);
  return fmt::format("odbc:{}", fmt::join(shown, ";"));
}

Address address_of(std::string_view url, std::string password) {
  std::string rest(url.substr(url.find(':') + 1));
  if (url.starts_with("sqlite:") && !rest.empty()) return Address::of_sqlite(rest);
  if (url.starts_with("odbc:")) return {Driver::Odbc, rest, std::move(password), odbc_name(rest)};
  if (url.starts_with("postgresql://") || url.starts_with("postgres://")) {
    return {Driver::Postgres, std::string(url), std::move(password),
            postgres_name(std::string(url))};
  }
  throw std::invalid_argument(
      "a database URL is sqlite:PATH, postgresql://HOST/DATABASE or odbc:CONNECTION STRING");
}

}  // namespace

Address Address::parse(std::string_view url, std::string password) {
  remember_secret(password);
  try {
    return address_of(url, std::move(password));
  } catch (const std::invalid_argument&) {
    // There is no telling which part is the password, and a diagnostic shows the line.
    if (url.find_first_of("@=/") != kNowhere) remember_secret(url.substr(url.find(':') + 1));
    throw;
  }
}

}  // namespace headrace::database
