#include <fmt/format.h>

#include "importer/formats.h"
#include "importer/stages/translators.h"

namespace headrace::importer {
namespace {

std::string glob_of(Translation& stage) {
  std::string pattern = stage.config.text("filePattern", "*");
  if (stage.config.text("pathMatcherMode") != "REGEX") {
    if (matches(R"((.*[^$])?\{.*)", pattern)) stage.lose("a file pattern cannot hold {a,b} here");
    return pattern;
  }
  const Strings simple =
      match(R"(\^?((?:[\w -]|\\\.|\.\*?|\[\w[\w-]*\])*)\$?)", stage.migration.resolve(pattern));
  if (simple.empty()) {
    stage.lose("rewrite the regular expression in `pattern` as a glob");
    return pattern;
  }
  return replaced(replaced(replaced(simple[1], ".", "?"), "\\?", "."), "?*", "*");
}

// File names here hold a writer's id, which does the job of `sdc:id()`.
std::string prefix_of(Config& config) {
  const std::string prefix = config.text("uniquePrefix");
  const Strings before_id = match(R"((.*)\$\{sdc:id\(\)\})", prefix);
  if (!before_id.empty()) return before_id[1];
  return prefix.empty() ? "" : prefix + '_';
}

Json megabytes(const std::string& source) {
  const Json count = amount(source);
  if (count == 0) return nullptr;
  return (count.is_number() ? dump(count) : source) + " MiB";
}

}  // namespace

void directory(Translation& stage) {
  Config& config = stage.config;
  const std::string pattern = glob_of(stage);
  const std::string after =
      config.choice("postProcessing", {{"NONE", ""}, {"DELETE", "delete"}, {"ARCHIVE", "archive"}});
  stage.add("directory", {{"path", config.text("spoolDir")},
                          {"pattern", pattern == "*" ? "" : pattern},
                          {"format", shortened(reading_format(stage))},
                          {"order", config.choice("useLastModified", {{"LEXICOGRAPHICAL", ""},
                                                                      {"TIMESTAMP", "time"}})},
                          {"subfolders", config.flag("processSubdirectories")},
                          {"after_read", after},
                          {"archive_path", after == "archive" ? config.text("archiveDir") : ""}});
  stage.has_events = true;
  if (after != "archive") config.ignore("archiveDir|retentionTimeMins");
  if (!config.text("errorArchiveDir").empty())
    stage.note(
        "no file goes to the error folder: a bad line is an error record, and the rest is read");
  config.ignore("poolingTimeoutSecs|spoolingPeriod|maxSpoolFiles|allowLateDirectory");
}

void file_tail(Translation& stage) {
  Config& config = stage.config;
  std::list<Config>& files = config.groups("fileInfos");
  if (files.empty()) files.emplace_back();
  Config& file = files.front();
  Json format = reading_format(stage, "TEXT");
  if (const std::string start = config.text("multiLineMainPattern"); !start.empty())
    format["record_start"] = fmt::format("^(?:{})$", start);
  stage.add("tail", {{"path", replaced(file.text("fileFullPath"), "${PATTERN}", "*")},
                     {"format", shortened(format)}});
  if (const std::string tag = file.text("tag"); !tag.empty())
    stage.add_entry("expression", "attributes", "tag", tag);
  for (Config& other : files) {
    other.ignore("fileRollMode|patternForToken");
    if (&other == &file) continue;
    stage.lose(
        fmt::format("{} is not read, since `tail` has one path", other.text("fileFullPath")));
    other.ignore(".*");
  }
  config.ignore("allowLateDirectories|validatePath");
  if (config.text("postProcessing", "NONE") == "NONE") {
    config.ignore("archiveDir");
  } else {
    config.refuse("postProcessing");
  }
}

void raw_data(Translation& stage) {
  const std::string data = stage.config.text("rawData");
  stage.add("raw_data", {{"format", shortened(reading_format(stage))}, {"data", data}});
  if (data.contains("${"))
    stage.note("`data` is taken as written, and an expression in it is not worked out");
  if (!stage.config.flag("stopAfterFirstBatch"))
    stage.note("the data is read once in each run, not endlessly; `repeat` reads it more often");
}

void local_fs(Translation& stage) {
  Config& config = stage.config;
  const Json format = writing_format(stage);
  const Json most = amount(config.text("maxRecordsPerFile", "0"));
  const std::string zone = config.text("timeZoneID", "UTC");
  stage.add("local_fs",
            {{"path", config.text("dirPathTemplate")},
             {"prefix", prefix_of(config)},
             {"format", format},
             {"compression", config.choice("compression", {{"NONE", ""}, {"GZIP", "gzip"}})},
             {"max_records", most == 0 ? Json() : most},
             {"max_bytes", megabytes(config.text("maxFileSize", "0"))},
             {"time_zone", zone == "UTC" ? "" : zone}});
  stage.has_events = true;
  // An hour is the default there; the one here shows records within seconds.
  if (const Json idle = duration(amount(config.text("idleTimeout"))); idle != "1h")
    stage.row.back().update(compact({{"max_idle", idle}}));
  if (const std::string suffix = config.text("fileNameSuffix"); !matches("|json|csv|txt", suffix)) {
    stage.note(fmt::format("a file's name ends as its format says, not in '{}'", suffix));
  }
  config.choice("timeDriver", {{"${time:now()}", ""}});
  config.choice("fileType", {{"TEXT", ""}, {"WHOLE_FILE", ""}});
  config.ignore(R"(lateRecords\w+|keyEl|seqFileCompressionType|otherCompression|rollHeaderName|)"
                "hdfsPermissionCheck|skipOldTempFileRecovery");
}

void error_files(Translation& stage) {
  Config& config = stage.config;
  const Json age = duration(amount(config.text("rotationIntervalSecs")));
  stage.add("local_fs", {{"path", config.text("directory")},
                         {"prefix", prefix_of(config)},
                         {"max_bytes", megabytes(config.text("maxFileSizeMbs", "0"))},
                         {"max_age", age == "1h" ? Json() : age}});
}

}  // namespace headrace::importer
