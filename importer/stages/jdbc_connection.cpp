#include "importer/stages/jdbc_connection.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <optional>

namespace headrace::importer {
namespace {

struct Login {
  std::string user;
  std::optional<std::string> password;
  Pairs options;
};

// From the stage's settings, and from the `key=value` options of its URL.
Login login_of(Translation& stage, const std::string& url_options, char separator) {
  Config& config = stage.config;
  Login login;
  Pairs options = config.pairs("driverProperties");
  for (const absl::string_view option : absl::StrSplit(url_options, separator, absl::SkipEmpty()))
    options.emplace_back(absl::StrSplit(option, absl::MaxSplits('=', 1)));
  for (auto& [key, value] : options) {
    if (key == "user") {
      login.user = value;
    } else if (key == "password") {
      login.password = value;
    } else {
      login.options.emplace_back(std::move(key), std::move(value));
    }
  }
  if (config.flag("useCredentials", true) && config.has("username")) {
    login.user = config.text("username");
    // An export may have been made without its passwords.
    if (!login.user.empty()) login.password = config.text("password");
  } else if (config.flag("useCredentials")) {
    stage.lose("the export has no user name or password; add them to `url` and `password`");
  }
  config.ignore("username|password");
  return login;
}

std::string percent_encoded(const std::string& source) {
  std::string result;
  for (const Piece& piece : pieces_of(source)) {
    if (piece.is_expression) {
      result += "${" + piece.text + '}';
      continue;
    }
    for (const unsigned char c : piece.text) {
      const bool is_plain = absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.';
      result += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
    }
  }
  return result;
}

std::string postgres_url(const std::string& place, Login& login) {
  Strings kept;
  std::erase_if(login.options, [&](const auto& option) {
    const auto& [key, value] = option;
    const std::size_t before = kept.size();
    if (matches("ssl(mode|rootcert|cert|key)", key)) kept.push_back(key + '=' + value);
    if (key == "currentSchema") kept.push_back("options=-csearch_path%3D" + value);
    // First, so that an `sslmode` overrides it.
    if (key == "ssl" && value != "false") kept.insert(kept.begin(), "sslmode=verify-full");
    return kept.size() > before;
  });
  return fmt::format("postgresql://{}{}{}{}{}", percent_encoded(login.user),
                     login.user.empty() ? "" : "@", place, kept.empty() ? "" : "?",
                     fmt::join(kept, "&"));
}

}  // namespace

Json jdbc_connection(Translation& stage) {
  std::string source = trimmed(stage.config.text("connectionString"));
  if (!source.starts_with("jdbc:")) source = stage.migration.resolve(source);
  Strings parts = match(R"(jdbc:(\w+):([^?;]*)([?;]?)(.*))", source);
  parts.resize(5);
  const std::string& driver = parts[1];
  // What precedes an `@` is a login, and is never copied.
  const std::string place = parts[2].substr(parts[2].rfind('@') + 1);
  Login login = login_of(stage, parts[4], parts[3] == ";" ? ';' : '&');
  std::string url;
  if (driver == "sqlite") {
    url = "sqlite:" + parts[2];
    login.password.reset();
  } else if (driver == "postgresql" && place == parts[2]) {
    url = postgres_url(place.starts_with("//") ? place.substr(2) : "localhost/" + place, login);
  } else {
    url = "odbc:DSN=" + stage.name + (login.user.empty() ? "" : ";UID=" + login.user);
    stage.lose(fmt::format(
        "JDBC drivers are not used; define the ODBC data source '{}' for {}, or change `url`",
        stage.name, driver.empty() ? "this database" : driver + ' ' + place));
    login.options.clear();
  }
  for (const auto& option : login.options) {
    stage.lose(fmt::format("the driver's option {} has no counterpart",
                           matches(R"([\w.]+)", option.first) ? option.first : "without a name"));
  }
  stage.config.choice("transactionIsolation", {{"DEFAULT", ""}});
  stage.config.ignore(
      "driverClassName|connection(TestQuery|Timeout|Selection)|maximumPoolSize|minIdle|idleTimeout|"
      "maxLifetime|autoCommit|readOnly|max[BC]lobSize|unknownTypeAction");
  return {{"url", url},
          {"password",
           login.password ? stage.migration.secret("database_password", *login.password) : ""}};
}

}  // namespace headrace::importer
