// The stages that change which fields a record has.
#include <fmt/format.h>

#include <algorithm>

#include "importer/stages/translators.h"

namespace headrace::importer {
namespace {

// Which values Field Remover removes; empty for all.
std::string removal_condition(Config& config) {
  const auto is_text = [](const std::string& value) {
    return fmt::format("f:type() == 'STRING' && f:value() == {}", value);
  };
  const std::string empty = is_text("''");
  const std::string null_or_empty = "f:value() == null || " + empty;
  const std::string constant = is_text(operand(config.text("constant")));
  return config.choice("filterOperation", {{"REMOVE", ""},
                                           {"REMOVE_NULL", "f:value() == null"},
                                           {"REMOVE_EMPTY", empty},
                                           {"REMOVE_NULL_EMPTY", null_or_empty},
                                           {"REMOVE_CONSTANT", constant}});
}

bool is_plain_path(const std::string& path) {
  return matches(R"((/('[^'*+(\\]*'|[^'*+?(|\\\[^$]*)|\[\d+\])+)", path);
}

// The name in the path of one of the record's own fields, if that is what it is.
std::string own_name(const std::string& path) {
  const Strings name = match(R"(/(?:'([^/]*)'|([^/]*)))", path);
  return name.empty() ? "" : name[1] + name[2];
}

std::string regex_of(const std::string& text) {
  std::string pattern;
  for (const char c : text) {
    if (std::string_view(R"(\.*+?()[]{}|^$)").contains(c)) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

}  // namespace

void field_remover(Translation& stage) {
  const Strings fields = stage.config.texts("fields");
  if (stage.config.text("filterOperation") == "KEEP") {
    stage.config.ignore("constant");
    stage.add("keep_fields", {{"fields", fields}});
    return;
  }
  const std::string common = removal_condition(stage.config);
  for (const std::string& field : fields) {
    const auto [path, own] = FilteredPath(field);
    const std::string condition =
        own.empty() || common.empty() ? own + common : fmt::format("({}) && ({})", own, common);
    const std::string when = condition.empty() ? "" : "${" + condition + '}';
    if (!stage.row.empty() && stage.row.back().value("when", "") == when) {
      stage.row.back()["fields"].push_back(path);
    } else {
      stage.add("remove_fields", {{"fields", Strings{path}}, {"when", when}});
    }
  }
}

void field_renamer(Translation& stage) {
  Config& config = stage.config;
  const bool is_strict = config.text("nonExistingFromFieldHandling",
                                     needs_fields(stage, true) ? "TO_ERROR" : "") == "TO_ERROR";
  const bool overwrites =
      config.flag("overwriteExisting") ||
      !config.choice("existingToFieldHandling", {{"TO_ERROR", ""}, {"REPLACE", "yes"}}).empty();
  config.ignore("multipleFromFieldsMatching");
  for (Config& entry : config.groups("renameMapping")) {
    const std::string from = entry.text("fromFieldExpression", entry.text("fromField"));
    const std::string to = entry.text("toFieldExpression", entry.text("toField"));
    if (from.empty() && to.empty()) continue;
    if (is_plain_path(from)) {
      stage.add_entry("rename_fields", "fields", from, to);
      if (is_strict) stage.require(from);
    } else if (!own_name(from).empty() && !own_name(to).empty()) {
      stage.add("rename_fields", {{"pattern", own_name(from)}, {"to", own_name(to)}});
      stage.note("each pattern is applied in turn, to the names of the record's own fields only");
    } else {
      stage.add_placeholder(fmt::format("renaming {} to {}", from, to));
      continue;
    }
    if (overwrites) stage.row.back()["overwrite"] = true;
  }
}

void field_order(Translation& stage) {
  Config& config = stage.config;
  const std::string others =
      config.choice("extraFieldAction", {{"TO_ERROR", "error"}, {"DISCARD", "drop"}});
  const std::string missing =
      config.choice("missingFieldAction", {{"TO_ERROR", "error"}, {"USE_DEFAULT", ""}});
  if (const Strings discarded = config.texts("discardFields");
      !discarded.empty() && others == "error") {
    stage.add("remove_fields", {{"fields", discarded}});
  }
  stage.add("order_fields",
            {{"fields", config.texts("fields")}, {"others", others}, {"on_missing", missing}});
  if (missing.empty()) stage.note("a missing field is added as null");
  config.choice("outputType", {{"LIST_MAP", ""}});
  config.ignore(missing.empty() ? "dataType" : "dataType|defaultValue");
}

void field_splitter(Translation& stage) {
  Config& config = stage.config;
  const std::string field = config.text("fieldPath");
  const std::string separator = config.text("separator", " ");
  const Strings plain = match(R"(\\([[:punct:]])|(.|[^\\.*+?()\[\]{}|^$]*))", separator);
  Strings parts = config.texts("fieldPathsForSplits");
  const std::string rest = config.text("remainingSplitsPath");
  const bool lists_rest = config.text("tooManySplitsAction") == "TO_LIST";
  stage.add("split_field", {{"field", field},
                            {"separator", plain.empty() ? "" : plain[1] + plain[2]},
                            {"pattern", plain.empty() ? separator : ""},
                            {"into", parts},
                            {"rest_into", lists_rest ? rest : ""},
                            {"on_too_few", needs_fields(stage, true) ? "" : "pad"}});
  if (lists_rest) parts.push_back(rest);
  if (config.text("originalFieldAction", "REMOVE") == "REMOVE" &&
      !std::ranges::contains(parts, field)) {
    stage.add("remove_fields", {{"fields", Strings{field}}});
  }
}

void field_flattener(Translation& stage) {
  Config& config = stage.config;
  const std::string separator = config.text("nameSeparator", ".");
  const bool is_whole = config.text("flattenType") != "SPECIFIC_FIELDS";
  const Strings fields = config.texts("fields");
  const bool moves_to_top = !config.flag("flattenInPlace", true) &&
                            config.text("flattenTargetField") == "/" &&
                            config.flag("removeFlattenedField", true);
  Json& added = stage.add("flatten", {{"fields", is_whole ? Strings() : fields}});
  if (separator != ".") added["separator"] = separator;
  if (!is_whole && moves_to_top) {
    Strings names;
    for (const std::string& field : fields) names.push_back(regex_of(own_name(field)));
    stage.add("rename_fields",
              {{"pattern", fmt::format("(?:{}){}(.*)", fmt::join(names, "|"), regex_of(separator))},
               {"to", "$1"},
               {"overwrite", config.text("collisionFieldAction") == "OVERRIDE"}});
  } else if (!is_whole) {
    stage.lose(
        fmt::format("the flat fields go to the top of the record, with their parent's name: /a/b/c "
                    "is /a{0}b{0}c",
                    separator));
  }
  config.ignore("flattenTargetField|collisionFieldAction|removeFlattenedField");
}

void field_pivoter(Translation& stage) {
  Config& config = stage.config;
  std::string list = config.text("listPath");
  if (needs_fields(stage, true)) stage.require(list);
  std::string into = config.text("newPath");
  if (!config.flag("copyFields", true)) into = "/";
  // The list stays where it is, so a copy is pivoted.
  if (!into.empty() && into != "/" && into != list) {
    stage.add_entry("expression", "fields", into, "${record:value(" + operand(list) + ")}");
    list = into;
  }
  const std::string key = config.text("originalFieldNamePath");
  const bool saves_key = config.flag("saveOriginalFieldName");
  stage.add("pivot", {{"field", list},
                      {"into", into == list ? "" : into},
                      {"key_into", saves_key ? key : ""},
                      {"on_empty", "drop"}});
  if (saves_key) stage.note("for a list, `key_into` gets the item's index, not the list's path");
}

}  // namespace headrace::importer
