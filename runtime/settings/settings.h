#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "expr/expression.h"
#include "expr/regex.h"
#include "runtime/document/document.h"
#include "runtime/settings/setting.h"

namespace headrace {

// What all settings of one pipeline share.
struct LoadContext {
  const Document* document = nullptr;
  Scope scope;
  // Parameters that came from the command line, whose paths start at the current folder.
  std::set<std::string, std::less<>> overridden;
  std::vector<Diagnostic> problems;
};

// A folder whose last parts may differ from record to record.
struct FolderTemplate {
  std::filesystem::path root;  // Absolute, and above every folder that it can name.
  std::string lead;            // What comes between the root and the first part.
  std::vector<Expression> parts;
};

// Declares and reads the settings in one YAML map. Each call does both, so there is no second
// list to keep. A faulty setting adds a problem and reads as empty; nothing here throws.
class Settings {
 public:
  // With no node nothing is read or required, which is how the declarations are collected.
  Settings(const Node* node, LoadContext& context, std::string path);

  // Parameters and other constant expressions work in every one of these.
  std::string text(Setting setting);
  std::vector<std::string> texts(Setting setting);
  std::vector<std::pair<std::string, std::string>> named_texts(Setting setting);
  bool flag(Setting setting);
  std::int64_t integer(Setting setting);
  std::vector<std::int64_t> integers(Setting setting);
  std::int64_t size(Setting setting);                   // "64 MB"
  std::chrono::milliseconds duration(Setting setting);  // "5s"
  Threshold threshold(Setting setting);
  // The enumerators are in the order of `setting.choices`.
  template <typename Enum>
  Enum choice(Setting setting) {
    return static_cast<Enum>(choice_index(std::move(setting)));
  }
  absl::TimeZone time_zone(Setting setting);
  std::filesystem::path folder(Setting setting);
  // Makes absolute a `path` that is part of the setting `key`, as in a URL.
  std::filesystem::path path_in(std::string_view key, const std::string& path) const;
  FolderTemplate folder_template(Setting setting);
  FieldPath field(Setting setting);
  std::vector<FieldPath> fields(Setting setting);
  std::optional<Regex> regex(Setting setting);

  Expression expression(Setting setting);
  Expression condition(Setting setting);
  std::vector<Expression> conditions(Setting setting);
  std::vector<std::pair<std::string, Expression>> named_conditions(Setting setting);
  std::vector<std::pair<std::string, Expression>> named_expressions(Setting setting);
  std::vector<std::pair<FieldPath, Expression>> field_expressions(Setting setting);
  // Taken as written: `${` means nothing in it.
  std::string script(Setting setting);

  using Read = std::function<void(Settings&)>;
  // A map of further settings. A bare word stands for `{type: word}`.
  void group(Setting setting, const Read& read);
  void groups(Setting setting, const Read& read);
  // A map from field paths to further settings. A bare word stands for `{main_key: word}`.
  void field_groups(Setting setting, const std::string& main_key,
                    const std::function<void(FieldPath, Settings&)>& read);
  // For a caller that reads the value itself. Null if it is absent.
  const Node* raw(Setting setting, std::string kind);

  bool given(std::string_view key) const;
  // Whether the values read so far mean anything, so that checks across them make sense.
  bool sound() const { return node_ != nullptr && context_.problems.size() == problems_before_; }
  void problem(std::string_view key, std::string message, std::string hint = {});
  void problem(std::string_view key, const SyntaxError& error);

  // Reports the keys that nobody declared.
  std::vector<Setting> finish();

 private:
  // A node, with the keys that lead to it.
  struct Item {
    const Node* node = nullptr;
    std::string path;
  };

  Item declare(Setting setting, std::string kind);
  std::vector<Item> items_of(const Item& item, Node::Kind kind);
  void read_group(const Item& item, const std::string& main_key, const Read& read);
  std::optional<FieldPath> path_in_value(const Item& item);
  std::optional<FieldPath> path_in_key(const Item& item);
  void report(const Item& item, std::string message, std::string hint = {});
  void report(const Item& item, const SyntaxError& error);
  std::optional<Expression> compile(const Item& item, bool has_record, bool has_time = false);
  Expression compile_condition(const Item& item);
  std::optional<std::string> constant_text(const Item& item);
  std::int64_t number(const Item& item, const std::map<std::string, double>& units,
                      std::string_view example);
  std::size_t choice_index(Setting setting);
  std::filesystem::path resolve(const Item& item, const std::string& path) const;

  const Node* node_;
  LoadContext& context_;
  std::string path_;
  std::size_t problems_before_;
  std::vector<Setting> declared_;
  std::map<std::string, std::string> chosen_;
  Node fallback_;
};

// The settings that `read` declares.
std::vector<Setting> declarations_of(const Settings::Read& read);

}  // namespace headrace
