#pragma once

#include <initializer_list>
#include <list>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace headrace::importer {

using Strings = std::vector<std::string>;
using Pairs = std::vector<std::pair<std::string, std::string>>;
using Table = std::initializer_list<std::pair<std::string_view, std::string_view>>;

// Empty if the table lacks the key.
std::string look_up(Table table, std::string_view key);

// Some settings of an export, which remember whether they were read. A key finds the last setting
// whose name ends in it, since names repeat and their prefixes change between versions. A value of
// the wrong kind reads as absent, and stays unread.
class Config {
 public:
  Config() = default;
  // An object, or a list of `{name, value}`. It must outlive this.
  explicit Config(const nlohmann::json& source);
  void append(const Config& more);

  bool has(std::string_view key) const;
  std::string text(std::string_view key, std::string_view fallback = {});
  bool flag(std::string_view key, bool fallback = false);
  // What the table has for the value. Its first row is for no value, or an unknown one.
  std::string choice(std::string_view key, Table table);
  Strings texts(std::string_view key);
  Pairs pairs(std::string_view key);
  Config& group(std::string_view key);
  std::list<Config>& groups(std::string_view key);

  // Counts as read the settings whose names end in a match of this regular expression.
  void ignore(std::string_view pattern);
  // Removes such settings.
  void forget(std::string_view pattern);
  // Has a setting listed as unread after all, whatever its value.
  void refuse(std::string_view key);
  // Those that change what a pipeline does, as "name = value", with no secret.
  Strings unread() const;

 private:
  enum class Use : unsigned char { Unread, Read, Refused };
  struct Entry {
    std::string name;
    const nlohmann::json* value;
    Use use = Use::Unread;
  };

  const nlohmann::json& take(std::string_view key);

  std::vector<Entry> entries_;
  std::list<std::pair<std::string, std::list<Config>>> groups_;
};

}  // namespace headrace::importer
