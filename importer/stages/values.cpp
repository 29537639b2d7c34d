// The stages that compute or hide values.
#include <fmt/format.h>

#include <absl/strings/str_split.h>

#include <array>

#include "expr/regex.h"
#include "importer/stages/translators.h"

namespace headrace::importer {
namespace {

// A line end after a last `}` would be taken for that of a YAML block.
std::string whole_template(const std::string& source) {
  return source.starts_with("${") && source.ends_with("}\n") ? source + "${''}" : source;
}

// Empty for a script of only comments, as the defaults are.
std::string script_of(Translation& stage, std::string_view key) {
  const std::string script = replaced(stage.config.text(key), "\r\n", "\n");
  if (matches(R"((\s|#[^\n]*(\n|$))*)", script)) return {};
  for (const absl::string_view line : absl::StrSplit(script, '\n')) {
    static const Regex foreign(
        R"(\s*((?:from|import)\s+(?:javax?|com|org|jarray|urllib2|httplib|c?StringIO|cPickle)\b[\w.]*).*|)"
        R"([^#]*(\.(?:iter(?:items|keys|values)|has_key|sdcRecord)\b|\b(?:unichr|reduce|cmp)\().*)");
    std::array<std::string_view, 3> found;
    if (foreign.match_whole({line.data(), line.size()}, found))
      stage.lose(fmt::format("`{}{}` needs Java or Python 2", found[1], found[2]));
  }
  // The lines that end a script mean nothing, and would keep it from being a block.
  return script.substr(0, script.find_last_not_of(" \t\n") + 1) + '\n';
}

void add_hash(Translation& stage, Config& entry, const Strings& fields, const std::string& into) {
  stage.add("hash_fields", {{"fields", fields},
                            {"into", into},
                            {"algorithm", entry.choice("hashType", {{"SHA256", ""},
                                                                    {"SHA2", ""},
                                                                    {"SHA512", "sha512"},
                                                                    {"SHA1", "sha1"},
                                                                    {"MD5", "md5"}})}});
  if (!into.empty() && (fields.size() != 1 || fields[0] == "/"))
    stage.lose(fmt::format("the hash in {} is of JSON, so it differs from earlier ones", into));
}

}  // namespace

void expression_evaluator(Translation& stage) {
  Config& config = stage.config;
  for (Config& entry : config.groups("expressionProcessorConfigs")) {
    const std::string field = stage.migration.resolve(entry.text("fieldToSet"));
    const std::string value = whole_template(entry.text("expression"));
    if (field.empty() || (field == "/" && value == "${record:value('/')}")) continue;
    if (const auto [path, condition] = FilteredPath(field); matches(R"([^']*[*?][^']*)", path)) {
      Json rule = compact(
          {{"fields", Strings{path}}, {"when", condition.empty() ? "" : "${" + condition + '}'}});
      rule["with"] = value;
      stage.add("replace_values", {{"rules", Json::array({rule})}});
    } else {
      stage.add_entry("expression", "fields", field, value);
    }
  }
  for (Config& entry : config.groups("headerAttributeConfigs")) {
    const std::string name = entry.text("attributeToSet");
    const std::string value = whole_template(entry.text("headerAttributeExpression"));
    if (!name.empty()) stage.add_entry("expression", "attributes", name, value);
  }
  for (Config& entry : config.groups("fieldAttributeConfigs")) {
    if (const std::string name = entry.text("attributeToSet"); !name.empty())
      stage.lose(fmt::format("the field attribute {} is not set, since fields have none", name));
    entry.ignore(".*");
  }
}

void jython_evaluator(Translation& stage) {
  Config& config = stage.config;
  Json parameters = Json::object();
  for (const auto& [name, value] : config.pairs("userParams")) {
    const bool is_secret = names_secret(name) || holds_secret(value);
    parameters[name] = is_secret ? stage.migration.secret(name, value) : value;
  }
  const std::string script = script_of(stage, "script");
  stage.add("python",
            {{"mode", config.choice("processingMode", {{"BATCH", ""}, {"RECORD", "record"}})},
             {"user_params", parameters},
             {"init", script_of(stage, "initScript")},
             {"script", script.empty() ? "pass" : script},
             {"destroy", script_of(stage, "destroyScript")}});
  stage.has_events = true;
  config.choice("scriptRecordType", {{"NATIVE_OBJECTS", ""}});
  stage.note("the script runs as Python 3, where 1 / 2 is 0.5 and dates are `datetime` objects");
}

void field_masker(Translation& stage) {
  Json masks = Json::array();
  for (Config& entry : stage.config.groups("fieldMaskConfigs")) {
    const std::string style = entry.choice("maskType", {{"VARIABLE_LENGTH", ""},
                                                        {"FIXED_LENGTH", "fixed_length"},
                                                        {"CUSTOM", "custom"},
                                                        {"REGEX", "regex"}});
    Json mask = compact({{"fields", entry.texts("fields")}, {"style", style}});
    if (style == "custom") mask["mask"] = entry.text("mask");
    if (style == "regex") {
      mask["regex"] = entry.text("regex");
      for (const absl::string_view group :
           absl::StrSplit(entry.text("groupsToShow"), absl::ByAnyChar(", "), absl::SkipEmpty()))
        mask["show_groups"].push_back(amount(std::string(group)));
      stage.note("a value that the regex does not match is hidden whole, not passed on as it is");
    }
    entry.ignore("mask|regex|groupsToShow");
    if (mask.contains("fields")) masks.push_back(mask);
  }
  if (!masks.empty()) stage.add("field_masker", {{"masks", masks}});
}

void field_hasher(Translation& stage) {
  Config& config = stage.config;
  for (Config& entry : config.groups("targetFieldHasherConfigs")) {
    const Strings fields = entry.texts("sourceFieldsToHash");
    const std::string into = entry.text("targetField");
    if (!fields.empty() && !into.empty()) add_hash(stage, entry, fields, into);
    if (fields.empty()) entry.ignore(".*");
  }
  for (const char* key : {"inPlaceFieldHasherConfigs", "fieldHasherConfigs"}) {
    for (Config& entry : config.groups(key)) {
      const Strings fields =
          entry.texts(entry.has("fieldsToHash") ? "fieldsToHash" : "sourceFieldsToHash");
      if (!fields.empty()) add_hash(stage, entry, fields, "");
      entry.ignore("hashType");
    }
  }
  if (config.flag("hashEntireRecord")) {
    if (const std::string into = config.text("targetField"); !into.empty())
      add_hash(stage, config, {"/"}, into);
    if (!config.text("headerAttribute").empty()) config.refuse("headerAttribute");
  }
  config.ignore(R"(recordHasherConfig\..*|separatorCharacter)");
  if (!needs_fields(stage, true)) stage.lose("a record that lacks a field to hash is rejected");
  stage.note("text gets the same hash as before; numbers and dates are hashed as text, and differ");
}

void field_replacer(Translation& stage) {
  const bool is_strict = needs_fields(stage, false);
  Json rules = Json::array();
  for (Config& entry : stage.config.groups("rules")) {
    const auto [path, condition] = FilteredPath(entry.text("fields"));
    Json rule = compact(
        {{"fields", Strings{path}}, {"when", condition.empty() ? "" : "${" + condition + '}'}});
    const std::string value = whole_template(entry.text("replacement"));
    if (!entry.flag("setToNull")) rule["with"] = value;
    if (path.empty()) continue;
    if (is_strict) stage.require(path);
    rules.push_back(rule);
  }
  if (!rules.empty()) stage.add("replace_values", {{"rules", rules}});
}

void field_mapper(Translation& stage) {
  Config& config = stage.config;
  const std::string target = look_up({{"FIELD_VALUES", "value"}, {"FIELD_NAMES", "name"}},
                                     config.text("operateOn", "FIELD_VALUES"));
  if (target.empty()) {
    config.ignore(".*");
    return stage.add_placeholder("Field Mapper on field paths");
  }
  stage.add("map_fields", {{"when", trimmed(config.text("conditionalExpression"))}})[target] =
      whole_template(config.text("mappingExpression", "${f:value()}"));
  config.ignore("aggregationExpression|structureChangeAllowed|appendListValues");
  if (target == "value") config.ignore("maintainOriginalPaths");
}

void static_lookup(Translation& stage) {
  Json values = Json::object();
  for (const auto& [key, value] : stage.config.pairs("values")) values[key] = value;
  for (Config& entry : stage.config.groups("lookups")) {
    stage.add("lookup", {{"key", entry.text("keyExpr")},
                         {"values", values},
                         {"into", entry.text("outputFieldPath")},
                         {"on_missing", "pass"}});
  }
  stage.config.ignore(R"(mode|cache\..*)");
}

}  // namespace headrace::importer
