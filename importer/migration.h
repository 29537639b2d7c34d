#pragma once

#include <map>
#include <set>
#include <string>

#include "importer/config.h"
#include "importer/import.h"
#include "importer/text.h"
#include "runtime/json.h"

namespace headrace::importer {

// Without the entries that are null, false or empty, since those are the defaults here.
Json compact(const Json& settings);
// A whole number, also from `${5 * MINUTES}`. What needs parameters stays a template.
Json amount(const std::string& source);
// An amount of seconds, as `5m`. Null for none.
Json duration(const Json& seconds);

// What all parts of one import share: the findings, and the parameters.
class Migration {
 public:
  Migration(const Pairs& parameters, Imported& result);

  // `where` names a stage, a rule or a section.
  void note(std::string_view where, std::string_view message);
  void lose(std::string_view where, std::string_view message);
  void lose_unread(std::string_view where, const Config& config);

  // The template to write in place of a password. `name` is made into a variable's.
  std::string secret(std::string_view name, const std::string& value);
  // With the parameters' values in place of their names, for text that must be taken apart.
  std::string resolve(const std::string& source);
  // The section, once `rest` has all the others.
  Json parameters(const Json& rest);

  // The pipeline ends with its input.
  bool runs_once = false;

 private:
  void report(Strings& list, std::string_view where, std::string_view message);
  std::string from_environment(std::string_view name);

  Pairs parameters_;
  Imported& result_;
  std::set<std::string> reported_;
  std::set<std::string> secret_parameters_;
  std::set<std::string> resolved_parameters_;
  Names variables_;
  std::map<std::pair<std::string, std::string>, std::string> secrets_;
};

}  // namespace headrace::importer
