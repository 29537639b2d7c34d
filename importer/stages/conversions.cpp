// The stages that change a value's type, or turn text into fields and back.
#include <fmt/format.h>

#include "importer/formats.h"
#include "importer/stages/translators.h"
#include "record/date_pattern/date_pattern.h"
#include "record/field_path.h"

namespace headrace::importer {
namespace {

std::string our_type(const std::string& type) {
  return look_up({{"BYTE", "integer"},
                  {"SHORT", "integer"},
                  {"INTEGER", "integer"},
                  {"LONG", "integer"},
                  {"FLOAT", "double"},
                  {"DOUBLE", "double"},
                  {"DECIMAL", "decimal"},
                  {"BOOLEAN", "boolean"},
                  {"STRING", "text"},
                  {"DATE", "datetime"},
                  {"TIME", "datetime"},
                  {"DATETIME", "datetime"},
                  {"ZONED_DATETIME", "datetime"}},
                 type);
}

// Empty for ISO 8601.
std::string date_pattern(Config& entry, bool is_zoned) {
  if (is_zoned) {
    const bool is_own = entry.text("zonedDateTimeFormat") == "OTHER";
    return is_own ? entry.text("otherZonedDateTimeFormat") : "";
  }
  const std::string own = entry.text("otherDateFormat");
  return entry.choice("dateFormat",
                      {{"", ""},
                       {"YYYY_MM_DD", "yyyy-MM-dd"},
                       {"DD_MM_YYYY", "dd-MMM-yyyy"},
                       {"YYYY_MM_DD_HH_MM_SS", "yyyy-MM-dd HH:mm:ss"},
                       {"YYYY_MM_DD_HH_MM_SS_SSS", "yyyy-MM-dd HH:mm:ss.SSS"},
                       {"YYYY_MM_DD_HH_MM_SS_SSS_Z", "yyyy-MM-dd HH:mm:ss.SSS Z"},
                       {"YYYY_MM_DD_T_HH_MM_Z", "yyyy-MM-dd'T'HH:mm'Z'"},
                       {"YYYY_MM_DD_T_HH_MM_SS_SSS_Z", "yyyy-MM-dd'T'HH:mm:ss.SSS'Z'"},
                       {"OTHER", own}});
}

// Whether `type_converter` reads it. The `time:` functions also take those that Java forgives.
bool is_strict(const std::string& pattern) {
  try {
    return pattern.empty() || DatePattern(pattern).ambiguity().empty();
  } catch (const SyntaxError&) {
    return false;
  }
}

Json separators(Config& entry) {
  const std::string locale = entry.text("dataLocale", "en,US");
  if (matches("(en|ja|ko|zh|iw|th|ms|ga|mt)(,.*)?|es,(MX|US|PR)", locale))
    return {{"thousands_separator", ","}};
  if (matches("(de|fr|it),CH", locale)) return {{"thousands_separator", "'"}};
  if (matches("(de|it|nl|pt|da|tr|el|ro|hr|sl|in|is|vi)(,.*)?|es(,(ES|AR|CL|CO))?", locale))
    return {{"decimal_separator", ","}, {"thousands_separator", "."}};
  if (matches("(fr|ru|pl|cs|sk|sv|fi|no|hu|uk|bg|lt|lv|et)(,.*)?", locale))
    return {{"decimal_separator", ","}};
  entry.refuse("dataLocale");
  return Json::object();
}

void note_times(Translation& stage, const std::string& pattern) {
  stage.note("times without an offset are in UTC, and JSON gets ISO 8601 rather than milliseconds");
  if (pattern.contains("SSSS"))
    stage.note(fmt::format("in {}, S is a fraction of a second, not milliseconds", pattern));
}

void convert_fields(Translation& stage, Config& entry) {
  const std::string theirs = entry.text("targetType", "INTEGER");
  const std::string type = our_type(theirs);
  const Strings fields = entry.texts("fields");
  if (fields.empty()) return;
  if (type.empty()) return stage.add_placeholder("converting to " + theirs);
  Json to{{"to", type}};
  const std::string pattern = date_pattern(entry, theirs == "ZONED_DATETIME");
  if (type == "datetime") note_times(stage, pattern);
  if (type == "datetime" && !is_strict(pattern)) {
    stage.add("map_fields", {{"fields", fields},
                             {"value", fmt::format("${{time:extractDateFromString(f:value(), {})}}",
                                                   operand(pattern))}});
    return stage.note(fmt::format("`type_converter` refuses {}, so a function reads it", pattern));
  }
  if (type == "datetime" || type == "text") to["format"] = pattern;
  // A number needs no pattern there, which therefore stays at its default.
  if (theirs == "DATETIME" && pattern == "yyyy-MM-dd")
    to["format"] = Strings{pattern, "epoch_milliseconds"};
  if (theirs == "LONG") to["format"] = "epoch_milliseconds";
  if (type == "integer" || type == "double" || type == "decimal") {
    to.update(separators(entry));
    stage.note("numbers are read strictly: 12abc, or 1.9 as an integer, is an error record");
  }
  to = compact(to);
  for (const std::string& field : fields) {
    stage.add_entry("type_converter", "fields", stage.migration.resolve(field),
                    to.size() == 1 ? Json(type) : to);
  }
}

// What converts `f:value()`, where an expression can do it without guessing.
std::string conversion(const std::string& from, const std::string& to, const std::string& pattern) {
  const auto with_pattern = [&](std::string_view function) {
    return fmt::format("time:{}(f:value(), {})", function, operand(pattern));
  };
  if (from == "datetime" && to == "text" && !pattern.empty())
    return with_pattern("extractStringFromDate");
  if (from == "text" && to == "datetime" && !pattern.empty())
    return with_pattern("extractDateFromString");
  if (from == "datetime" && to == "integer") return "time:dateTimeToMilliseconds(f:value())";
  if (from == "integer" && to == "datetime") return "time:millisecondsToDateTime(f:value())";
  if ((from == "integer" || from == "decimal") && to == "double") return "f:value() * 1.0";
  return !from.empty() && to == "text" ? "str:concat(f:value(), '')" : "";
}

void convert_type(Translation& stage, Config& entry) {
  const std::string source = entry.text("sourceType", "INTEGER");
  const std::string target = entry.text("targetType", "INTEGER");
  const std::string from = our_type(source);
  const std::string to = our_type(target);
  if (!from.empty() && from == to) return;
  const std::string pattern =
      date_pattern(entry, source == "ZONED_DATETIME" || target == "ZONED_DATETIME");
  const std::string value = conversion(from, to, pattern);
  if (value.empty())
    return stage.add_placeholder(fmt::format("converting every {} to {}", source, target));
  const std::string when = look_up({{"integer", "(f:type() == 'INTEGER' || f:type() == 'LONG')"},
                                    {"double", "f:type() == 'DOUBLE'"},
                                    {"decimal", "f:type() == 'DECIMAL'"},
                                    {"boolean", "f:type() == 'BOOLEAN'"},
                                    {"text", "f:type() == 'STRING'"},
                                    {"datetime", "f:type() == 'DATETIME'"}},
                                   from);
  stage.add("map_fields", {{"when", "${" + when + '}'}, {"value", "${" + value + '}'}});
  if (from == "integer" || from == "double" || from == "datetime")
    stage.note(fmt::format("there is one {} type here, so all such values are converted", from));
}

Json& add_move(Translation& stage, std::string_view type, const char* from, const char* to) {
  const std::string field = stage.config.text(from);
  const std::string into = stage.config.text(to);
  return stage.add(type, {{"field", field}, {"into", into == field ? "" : into}});
}

}  // namespace

void type_converter(Translation& stage) {
  const bool by_type = stage.config.text("convertBy") == "BY_TYPE";
  for (Config& entry :
       stage.config.groups(by_type ? "wholeTypeConverterConfigs" : "fieldTypeConverterConfigs")) {
    (by_type ? convert_type : convert_fields)(stage, entry);
    if (entry.text("targetType") == "DECIMAL" && entry.text("scale", "-1") != "-1")
      entry.refuse("scale");
    entry.ignore(R"(\w*[dD]ate\w*Format|dataLocale|scale|decimalScaleRoundingStrategy|encoding)");
  }
  stage.config.ignore(R"(\w+TypeConverterConfigs)");
}

void json_parser(Translation& stage) {
  add_move(stage, "parse", "fieldPathToParse", "parsedFieldPath")["format"] = "json";
}

void json_generator(Translation& stage) {
  add_move(stage, "serialize", "fieldPathToSerialize", "outputFieldPath");
}

void data_parser(Translation& stage) {
  Json& added = add_move(stage, "parse", "fieldPathToParse", "parsedFieldPath");
  const std::string records = stage.config.choice(
      "multipleValuesBehavior",
      {{"FIRST_ONLY", ""}, {"ALL_AS_LIST", "list"}, {"SPLIT_INTO_MULTIPLE_RECORDS", "split"}});
  added.update(
      compact({{"format", shortened(reading_format(stage, "LOG"))}, {"records", records}}));
  if (records.empty() && stage.config.has("multipleValuesBehavior"))
    stage.note("a field that holds several records is an error, rather than cut to the first");
}

}  // namespace headrace::importer
