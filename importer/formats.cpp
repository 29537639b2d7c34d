#include "importer/formats.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

namespace headrace::importer {
namespace {

// An export has the settings of every format. Only those of the one in use matter.
void ignore_other_formats(Config& config, const std::string& format) {
  const Table own_settings{
      {"DELIMITED", R"(csv\w+|parseNull|nullConstant|multiCharacter\w+)"},
      {"JSON", R"(json\w+)"},
      {"TEXT", R"(text\w+|\w*[cC]ustomDelimiter(InTheText)?)"},
      {"XML", R"(xml\w+|xPath\w+|\w+Field\w*Attributes|outputFieldAttributes|preserveRootElement)"},
      {"LOG", R"(log\w+|grok\w+|regex|\w+LogFormat|retainOriginalLine|fieldPathsToGroupName|)"
              "onParseError|maxStackTraceLines"}};
  for (const auto& [name, settings] : own_settings) {
    if (name != format) config.ignore(settings);
  }
  config.ignore(
      R"((avro|schema|subject|proto|binary|datagram|netflow|wholeFile|excel|checksum|basicAuth|)"
      R"(registerSchema|includeSchema|includeChecksum|maxTemplateCache|templateCache)\w*|)"
      "messageType|isDelimited|typesDbPath|convertTime|excludeInterval|authFilePath|rateLimit|"
      "verifyChecksum|fileNameEL|filePatternInArchive");
}

Json unknown(Translation& stage, const std::string& format) {
  stage.lose(fmt::format("the format {} has no counterpart", format));
  return {{"type", absl::AsciiStrToLower(format)}};
}

Json csv_dialect(Config& config) {
  const std::string preset = config.text("csvFileFormat", "CSV");
  Json format{{"type", "csv"}, {"delimiter", ","}};
  if (preset == "TDF") {
    format["delimiter"] = "tab";
  } else if (preset == "MYSQL" || preset == "POSTGRES_TEXT") {
    format.update({{"delimiter", "tab"}, {"quote", "none"}, {"escape", "\\"}, {"null", "\\N"}});
  } else if (preset == "POSTGRES_CSV") {
    format["null"] = "";
  } else if (preset == "CUSTOM" || preset == "MULTI_CHARACTER") {
    const std::string delimiter = preset == "CUSTOM"
                                      ? config.text("csvCustomDelimiter", "|")
                                      : config.text("multiCharacterFieldDelimiter", "||");
    format["delimiter"] = delimiter == "\t" ? "tab" : delimiter;
    const auto mark = [&](const char* key, const char* fallback) {
      const std::string text = config.text(key, fallback);
      return text.empty() || text[0] == '\0' ? "none" : text;
    };
    if (const std::string quote = mark("csvCustomQuote", "\""); quote != "\"")
      format["quote"] = quote;
    if (const std::string escape = mark("csvCustomEscape", "\\"); escape != "none")
      format["escape"] = escape;
    if (config.flag("csvEnableComments")) format["comment"] = config.text("csvCommentMarker", "#");
    if (preset != "CUSTOM" &&
        !matches(R"(\n|.*'\\\\n'.*)", config.text("multiCharacterLineDelimiter", "\n")))
      config.refuse("multiCharacterLineDelimiter");
  } else if (preset != "CSV" && preset != "RFC4180" && preset != "EXCEL") {
    config.refuse("csvFileFormat");
  }
  config.ignore(R"(csvCustom\w+|csv\w*Comment\w+|multiCharacter\w+|csvIgnoreEmptyLines)");
  return format;
}

Json read_csv(Translation& stage) {
  constexpr int kNumberedColumns = 50;
  Config& config = stage.config;
  Json format = csv_dialect(config);
  const std::string header = config.text("csvHeader", "NO_HEADER");
  Json skipped = amount(config.text("csvSkipStartLines", "0"));
  if (header == "IGNORE_HEADER") {
    skipped = skipped.is_number() ? Json(std::min(skipped.get<std::int64_t>(), INT64_MAX - 1) + 1)
                                  : Json("${" + operand(skipped.get<std::string>()) + " + 1}");
  }
  if (skipped != 0) format["skip_lines"] = skipped;
  if (header != "WITH_HEADER") {
    std::vector<int> names(kNumberedColumns);
    std::iota(names.begin(), names.end(), 0);
    format["columns"] = names;
    stage.note(fmt::format("`columns` names {} columns; a longer row is an error record",
                           kNumberedColumns));
  }
  format.update({{"allow_short_rows", true}, {"keep_empty_rows", true}});
  const std::string null = config.text("nullConstant", "\\N");
  if (config.flag("parseNull")) format["null"] = null;
  config.choice("csvRecordType", {{"LIST_MAP", ""}});
  config.ignore("csvExtraColumnPrefix");
  return format;
}

// The pattern, with a name for each group that makes a field.
std::string with_named_groups(Translation& stage) {
  std::map<std::string, std::string> names;
  for (Config& entry : stage.config.groups("fieldPathsToGroupName")) {
    const Strings path = match(R"(/?(\w+))", entry.text("fieldPath"));
    if (path.empty() || !names.emplace(entry.text("group"), path[1]).second)
      entry.refuse("fieldPath");
  }
  const std::string pattern = stage.migration.resolve(stage.config.text("regex"));
  std::string result;
  int group = 0;
  bool in_class = false;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    result += c;
    if (c == '\\' && at + 1 < pattern.size()) result += pattern[++at];
    if (c == '[' || c == ']') in_class = c == '[';
    if (c != '(' || in_class) continue;
    if (pattern[at + 1] == '?') {
      if (pattern[at + 2] != '<' || !absl::ascii_isalpha(pattern[at + 3])) continue;
      at = std::min(pattern.find('>', at), pattern.size());
    }
    if (const auto name = names.extract(std::to_string(++group)))
      result += "?<" + name.mapped() + '>';
  }
  if (!names.empty()) stage.config.refuse("fieldPathsToGroupName");
  return result;
}

Json read_log(Translation& stage) {
  Config& config = stage.config;
  const std::string mode = config.text("logMode", "COMMON_LOG_FORMAT");
  const bool is_apache =
      mode == "COMMON_LOG_FORMAT" || mode == "COMBINED_LOG_FORMAT" ||
      (mode == "GROK" && matches(R"(%\{COM(MON|BINED)APACHELOG\})", config.text("grokPattern")));
  Json format = is_apache         ? Json{{"type", "apache_log"}}
                : mode == "REGEX" ? Json{{"type", "regex"}, {"pattern", with_named_groups(stage)}}
                                  : unknown(stage, mode);
  config.ignore(R"(log\w+|grok\w+|regex|\w+LogFormat|fieldPathsToGroupName|onParseError|)"
                "maxStackTraceLines");
  return format;
}

Json read_xml(Translation& stage) {
  stage.lose(
      "XML gives other fields here, so change the paths that follow: /a[0]/value is /a, and "
      "attr|id is @id");
  stage.config.ignore(R"(xPath\w+|preserveRootElement|\w+Attributes)");
  const std::string element = stage.config.text("xmlRecordElement");
  return {{"type", "xml"}, {"element", element.empty() ? "/*" : element}, {"auto_lists", true}};
}

Json read_text(Config& config) {
  if (config.flag("useCustomDelimiter") &&
      !matches(R"((\\r|\r)?(\\n|\n))", config.text("customDelimiter", "\n"))) {
    config.refuse("customDelimiter");
  }
  config.ignore("customDelimiter");
  return {{"type", "text"}};
}

Json read_json(Config& config) {
  Json format{{"type", "json"}};
  if (config.text("jsonContent") != "ARRAY_OBJECTS") format["split_arrays"] = false;
  return format;
}

Json write_csv(Translation& stage) {
  Config& config = stage.config;
  Json format = csv_dialect(config);
  if (format["delimiter"] == ",") format.erase("delimiter");
  if (config.text("csvHeader") != "WITH_HEADER") format["header"] = false;
  config.choice("csvQuoteMode", {{"MINIMAL", ""}});
  config.ignore(R"(csvReplaceNewLines\w*)");
  stage.note(
      "CSV is written by column name, with LF; a line end within a value is kept, in quotes");
  return format;
}

Json write_text(Config& config) {
  const std::string field = config.text("textFieldPath", "/text");
  config.choice("textRecordSeparator", {{"\\n", ""}, {"\n", ""}});
  config.choice("textFieldMissingAction", {{"ERROR", ""}});
  config.ignore("textEmptyLineIfNull");
  return compact(
      {{"type", "text"}, {"field", field == "/text" ? "" : field}, {"allow_line_ends", true}});
}

}  // namespace

Json reading_format(Translation& stage, std::string_view fallback) {
  Config& config = stage.config;
  const std::string name = config.text("dataFormat", fallback);
  Json format = name == "DELIMITED" ? read_csv(stage)
                : name == "JSON"    ? read_json(config)
                : name == "TEXT"    ? read_text(config)
                : name == "LOG"     ? read_log(stage)
                : name == "XML"     ? read_xml(stage)
                                    : unknown(stage, name);
  if (const std::string charset = config.text("charset"); !charset.empty() && charset != "UTF-8")
    format["charset"] = charset;
  if (!config.choice("compression", {{"NONE", ""}, {"COMPRESSED_FILE", "any"}}).empty())
    stage.note("of compressed files, gzip and zstd are read");
  ignore_other_formats(config, name);
  return format;
}

Json writing_format(Translation& stage) {
  Config& config = stage.config;
  const std::string name = config.text("dataFormat", "JSON");
  Json format;
  if (name == "JSON") {
    config.choice("jsonMode", {{"MULTIPLE_OBJECTS", ""}});
  } else {
    format = name == "DELIMITED" ? write_csv(stage)
             : name == "TEXT"    ? write_text(config)
                                 : unknown(stage, name);
  }
  config.choice("charset", {{"UTF-8", ""}});
  ignore_other_formats(config, name);
  return shortened(format);
}

Json shortened(const Json& format) { return format.size() == 1 ? format.at("type") : format; }

}  // namespace headrace::importer
