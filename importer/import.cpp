#include "importer/import.h"

#include <fmt/format.h>

#include <stdexcept>

#include "importer/rules.h"
#include "runtime/document/yaml_writer.h"
#include "runtime/pipeline/pipeline.h"

namespace headrace {
namespace importer {
namespace {

using nlohmann::json;

constexpr int kMaxNesting = 32;
constexpr std::size_t kMaxItems = 10'000;
constexpr std::size_t kMaxStages = 1000;

[[noreturn]] void refuse(std::string_view why) {
  throw std::invalid_argument(fmt::format("this is no Data Collector export: {}", why));
}

void check_limits(const json& value, int depth) {
  if (!value.is_structured()) return;
  if (depth > kMaxNesting) refuse(fmt::format("it nests more than {} deep", kMaxNesting));
  if (value.size() > kMaxItems) refuse(fmt::format("a list has more than {} items", kMaxItems));
  for (const json& item : value) check_limits(item, depth + 1);
}

json parse(std::string_view text) {
  if (text.size() > Imported::kMaxExportBytes)
    refuse(fmt::format("it is longer than {} bytes", Imported::kMaxExportBytes));
  if (text.starts_with("PK")) refuse("it is a ZIP archive; import each JSON file in it");
  json root;
  try {
    root = json::parse(text);
  } catch (const json::parse_error& error) {
    // The parser's own message quotes the input, which may be a password.
    refuse(fmt::format("it is not valid JSON at byte {}", error.byte));
  } catch (const json::out_of_range&) {
    refuse("a number in it is too large");
  }
  const json::json_pointer stages("/pipelineConfig/stages");
  if (!root.contains(stages) || !root.at(stages).is_array())
    refuse("it has no list pipelineConfig.stages");
  root.erase("libraryDefinitions");
  check_limits(root, 0);
  if (root.at(stages).size() > kMaxStages)
    refuse(fmt::format("it has more than {} stages", kMaxStages));
  for (const json& stage : root.at(stages)) {
    if (!stage.contains("stageName") || !stage.at("stageName").is_string())
      refuse("a stage has no stageName");
  }
  return root;
}

Json max_retries(Config& settings, Migration& migration) {
  Json attempts = amount(settings.text("retryAttempts", "-1"));
  if (!settings.flag("shouldRetry", true)) return 0;
  if (attempts != -1) return attempts;
  migration.note("max_retries", "only faults of a disk or server are retried without end");
  return nullptr;
}

void report_the_rest(Config& pipeline, Config& settings, Migration& migration) {
  if (settings.text("deliveryGuarantee") == "AT_MOST_ONCE")
    migration.note("pipeline",
                   "no record is given up in a crash; `validate` prints the guarantees");
  std::list<Config>& webhooks = settings.groups("webhookConfigs");
  for (Config& webhook : webhooks) webhook.ignore(".*");
  if (!webhooks.empty() || !settings.texts("emailIDs").empty())
    migration.lose("pipeline", "no e-mail or webhook tells of a change of state, only of alerts");
  for (const char* key : {"startEventStages", "stopEventStages"}) {
    for (Config& stage : pipeline.groups(key)) {
      if (const std::string name = stage.text("stageName"); !name.ends_with("NullDTarget")) {
        migration.lose("pipeline", fmt::format("{} in {} has no counterpart",
                                               name.substr(name.rfind('_') + 1), key));
      }
    }
  }
  // What is left sets up clusters, the JVM and the editor, but for these.
  settings.choice("executionMode", {{"STANDALONE", ""}, {"EDGE", ""}});
  settings.choice("rateLimit", {{"0", ""}, {"-1", ""}});
  settings.ignore(".*");
  migration.lose_unread("pipeline", settings);
}

// Lists what keeps the pipeline from loading, once its secrets are set.
void check(const std::string& yaml, Migration& migration) {
  // Any function of a text can stand in for one that needs the variable.
  const std::string with_secrets = replaced(yaml, "${env:get(", "${str:toLower(");
  for (const Diagnostic& problem :
       load_pipeline(with_secrets, {.file = "imported.yaml"}).problems) {
    // These are listed already, in Data Collector's words.
    if (matches(".*/(replaces|format/type)", problem.setting)) continue;
    migration.lose(
        fmt::format("line {}", problem.place.line),
        trimmed(fmt::format("{}: {}. {}", problem.setting, problem.message, problem.hint)));
  }
}

Imported translate_export(const json& root) {
  Imported result;
  Config exported(root);
  Config& pipeline = exported.group("pipelineConfig");
  Config& settings = pipeline.group("configuration");
  Config& rules = exported.group("pipelineRules");
  Migration migration(settings.pairs("constants"), result);

  const Graph graph(pipeline.groups("stages"), migration);
  const Json body = compact({{"webhooks", webhooks_section(rules, migration)},
                             {"stages", graph.stages},
                             {"errors", error_destination(pipeline.group("errorStage"), migration)},
                             {"rules", rules_section(rules, graph, migration)},
                             {"layout", graph.layout}});
  Json file =
      compact({{"version", Pipeline::kFormatVersion},
               {"title", literal(pipeline.text("title", pipeline.group("info").text("name")))},
               {"description", literal(pipeline.text("description"))},
               {"mode", migration.runs_once ? "once" : ""},
               {"max_retries", max_retries(settings, migration)},
               {"parameters", migration.parameters(body)}});
  file.update(body);
  report_the_rest(pipeline, settings, migration);
  result.yaml = YamlWriter(YamlWriter::Strings::Text).block(file) + '\n';
  check(result.yaml, migration);
  return result;
}

}  // namespace
}  // namespace importer

Imported import_export(std::string_view json) {
  return importer::translate_export(importer::parse(json));
}

}  // namespace headrace
