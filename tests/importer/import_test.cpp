#include "tests/importer/import_test.h"

#include <fmt/format.h>

#include "runtime/document/document.h"

namespace headrace::test {
namespace {

Json configuration(const std::string& settings) {
  Json list = Json::array();
  const Json parsed = Json::parse(settings);
  for (const auto& [name, value] : parsed.items())
    list.push_back({{"name", name}, {"value", value}});
  return list;
}

Json stage_json(const Exported& stage) {
  return {{"stageName", "com_streamsets_pipeline_stage_" + stage.name},
          {"configuration", configuration(stage.settings)}};
}

}  // namespace

std::string Export::json() const {
  Json all = Json::array();
  for (Exported stage : stages) {
    const std::string label = stage.label.empty() ? fmt::format("s{}", all.size()) : stage.label;
    if (stage.inputs.empty() && !all.empty()) stage.inputs = {all.back()["outputLanes"][0]};
    if (stage.outputs.empty() && !stage.name.ends_with("Target") &&
        !stage.name.ends_with("Executor"))
      stage.outputs = {label};
    Json one = stage_json(stage);
    one.update({{"instanceName", label},
                {"uiInfo", {{"label", label}, {"xPos", 220 * all.size()}, {"yPos", 50.4}}},
                {"inputLanes", stage.inputs},
                {"outputLanes", stage.outputs},
                {"eventLanes", Strings{label + "-events"}}});
    all.push_back(one);
  }
  const Json pipeline{{"configuration", configuration(settings)},
                      {"stages", all},
                      {"errorStage", stage_json(errors)}};
  return Json{{"pipelineConfig", pipeline}, {"pipelineRules", Json::parse(rules)}}.dump();
}

Exported processor(const std::string& name, std::string settings) {
  return {"processor_" + name + "DProcessor", std::move(settings)};
}

Exported raw_json(const std::string& data) {
  return {"devtest_rawdata_RawDataDSource", Json{{"rawData", data}, {"dataFormat", "JSON"}}.dump()};
}

Exported json_files(const std::string& path, Strings inputs) {
  return {"destination_localfilesystem_LocalFileSystemDTarget",
          Json{{"configs.dirPathTemplate", path}}.dump(), std::move(inputs)};
}

Strings ImportTest::run(const Export& exported) {
  const Imported imported = exported.imported();
  EXPECT_THAT(imported.losses, IsEmpty()) << imported.yaml;
  for (const char* earlier : {".headrace", "out", "errors"}) fs::remove_all(folder / earlier);
  run_yaml(imported.yaml, folder.path());
  return output();
}

namespace {

const Exported kTrash{"destination_devnull_NullDTarget"};

TEST_F(ImportTest, ThePipelineIsShortAndKeepsLinksParametersAndPlaces) {
  Exported origin{"origin_spooldir_SpoolDirDSource", R"({
    "conf.spoolDir": "old", "spoolDir": "${folder}", "conf.filePattern": "*", "conf.batchSize": 500,
    "conf.dataFormat": "TEXT", "conf.dataFormatConfig.csvHeader": "WITH_HEADER"})"};
  origin.label = "Log files (daily)";
  Exported split = processor("splitter_Splitter", R"({
    "fieldPath": "/text", "separator": "\\|", "fieldPathsForSplits": ["/a", "/b"],
    "stageRequiredFields": ["/text"], "stageOnRecordError": "DISCARD"})");
  const Export exported{{origin, split, kTrash}, R"({"shouldRetry": true, "retryAttempts": 3,
    "constants": [{"key": "folder", "value": "in"}, {"key": "zip", "value": "00420"}]})"};
  EXPECT_EQ(exported.imported().yaml, R"(version: 1
max_retries: 3
parameters:
  folder: in
  zip: "00420"
stages:
  log_files_daily:
    type: directory
    path: ${folder}
    format: text
  s1:
    type: split_field
    inputs: [log_files_daily]
    field: /text
    separator: "|"
    into: [/a, /b]
    required_fields: [/text]
    on_error: discard
  s1_2:
    type: remove_fields
    inputs: [s1]
    fields: [/text]
    on_error: discard
  s2:
    type: trash
    inputs: [s1_2]
errors:
  type: local_fs
  path: errors
layout:
  log_files_daily: [0, 50]
  s1: [270, 50]
  s1_2: [540, 50]
  s2: [810, 50]
)");
}

TEST_F(ImportTest, AnUnsupportedStageStaysAsAPlaceholder) {
  Exported unknown = processor("hive_HiveMetadata", R"({"password": "hunter22"})");
  unknown.outputs = {"data", "meta"};
  const Imported imported = Export{
      {{"origin_http_HttpClientDSource"},
       unknown,
       {"destination_hive_HiveDTarget", "{}", {"meta", "s1-events"}},
       json_files("out",
                  {"data"})}}.imported();
  EXPECT_THAT(imported.losses, ElementsAre(HasSubstr("s0: the stage HttpClientDSource"),
                                           HasSubstr("s1: the stage HiveMetadataDProcessor"),
                                           HasSubstr("s2: the stage HiveDTarget")));
  EXPECT_THAT(imported.yaml, HasSubstr("inputs: [s1.output_2, s1.events]"));
  EXPECT_THAT(
      problems_in(imported.yaml),
      ::testing::AllOf(::testing::SizeIs(3), ::testing::Each(HasSubstr("a placeholder for"))));
}

TEST_F(ImportTest, WhatWillNotWorkIsListed) {
  const auto losses_of = [](const Exported& stage) {
    return Export{{raw_json("{}"), stage, kTrash}}.imported().losses;
  };
  const auto script = [](const std::string& text) {
    return processor("jython_Jython", Json{{"script", text}}.dump());
  };
  const auto regex = [](const std::string& pattern) {
    return processor(
        "splitter_Splitter",
        R"({"fieldPath": "/a", "fieldPathsForSplits": ["/a"], "separator": ")" + pattern + "\"}");
  };
  EXPECT_THAT(losses_of(script("print 'x'")), ElementsAre(HasSubstr("stages/s1/script")));
  EXPECT_THAT(losses_of(script("from java.util import Date")), Contains(HasSubstr("java.util")));
  EXPECT_THAT(losses_of(regex("(?<=a)b")), Contains(HasSubstr("stages/s1/pattern")));
  EXPECT_THAT(losses_of(regex("[a-z&&[^b]]")), ElementsAre(HasSubstr("&&")));
  EXPECT_THAT(
      losses_of(processor("fieldorder_FieldOrder", R"({"config.fields": ["/a"], "config.new": 7,
        "config.outputType": "LIST", "config.off": false, "config.apiKey": "hunter22"})")),
      ElementsAre("s1: the setting config.apiKey has no counterpart",
                  "s1: the setting config.new = 7 has no counterpart",
                  R"(s1: the setting config.outputType = "LIST" has no counterpart)"));
}

TEST_F(ImportTest, RulesAlertAndStaleOnesAreOnlyNoted) {
  const Export exported{{raw_json(R"({"a":1} {"a":2} {"a":3,"b":0})"), kTrash}, "{}", R"({
    "dataRuleDefinitions": [
      {"label": "Large", "lane": "s0", "enabled": true, "condition": "${record:value('/a') > 1}",
       "thresholdValue": "1", "alertText": "too large"},
      {"label": "Not yet", "lane": "s0", "enabled": true, "condition": "${true}", "thresholdValue": "3"},
      {"label": "Stale", "lane": "gone", "enabled": true}],
    "driftRuleDefinitions": [{"label": "Drift", "lane": "s0", "enabled": true}],
    "metricsRuleDefinitions": [
      {"alertText": "Errors", "enabled": true, "metricId": "stage.s1.errorRecords.meter",
       "metricElement": "METER_COUNT", "condition": "${value() > 100}"},
      {"alertText": "Idle", "enabled": true, "metricElement": "TIME_OF_LAST_RECEIVED_RECORD",
       "condition": "${time:now() - value() > 120000}"}]})"};
  const Imported imported = exported.imported();
  EXPECT_THAT(imported.losses, IsEmpty());
  EXPECT_THAT(imported.notes,
              Contains("stale: the rule is left out, since its link no longer exists"));
  EXPECT_THAT(imported.yaml, HasSubstr("type: errors\n    link: s1\n    threshold: 101\n"));
  EXPECT_THAT(imported.yaml, HasSubstr("type: idle\n    period: 2m\n"));
  const Ran ran = run_yaml(imported.yaml, folder.path());
  Strings raised;
  for (const Json& alert : ran.summary.at("alerts")) raised.push_back(alert.at("rule"));
  EXPECT_THAT(raised, ::testing::UnorderedElementsAre("large", "drift"));
}

TEST_F(ImportTest, NoSecretIsCopied) {
  const Export exported{
      {{"origin_jdbc_JdbcDSource", R"({"query": "SELECT 1", "isIncrementalMode": false,
         "hikariConfigBean.connectionString": "${url}"})"},
       processor("jdbclookup_JdbcLookup", R"({"query": "SELECT 1", "username": "a@b",
         "connectionString": "jdbc:postgresql://db/shop", "password": "${word}"})"),
       {"destination_kafka_KafkaDTarget", R"({"metadataBrokerList": "127.0.0.1:1", "topic": "t",
         "kafkaProducerConfigs": [
           {"key": "sasl.jaas.config", "value": "Plain required username=\"me\" password=\"hunter3\";"}]})"}},
      R"({"constants": [{"key": "word", "value": "hunter2"},
        {"key": "url", "value": "jdbc:postgresql://db:5432/shop?user=me&password=hunter1"}]})",
      R"({"configuration": [{"name": "webhookConfigs", "value": [{"webhookUrl": "https://example.com/a",
        "headers": [{"key": "Authorization", "value": "Bearer hunter4"}]}]}]})"};
  const Imported imported = exported.imported();
  EXPECT_THAT(imported.losses, IsEmpty());
  EXPECT_THAT(imported.yaml + Json(imported.notes).dump(), Not(HasSubstr("hunter")));
  for (const char* line :
       {"url: postgresql://me@db:5432/shop", "password: ${env:get('DATABASE_PASSWORD')}",
        "url: postgresql://a%40b@db/shop", "word: ${env:get('WORD')}", "sasl.username: me",
        "sasl.password: ${env:get('KAFKA_PASSWORD')}",
        "Authorization: ${env:get('WEBHOOK_AUTHORIZATION')}"}) {
    EXPECT_THAT(imported.yaml, HasSubstr(line));
  }
}

TEST_F(ImportTest, TheExitCodeTellsNotesFromLossesAndFromNoExport) {
  const auto import_text = [&](const std::string& text) {
    write_text(folder / "export.json", text);
    return headrace({"import", "export.json"});
  };
  const Export whole{{raw_json("{}"), kTrash}};
  const Exit noted = import_text(whole.json());
  EXPECT_EQ(noted.code, 0);
  EXPECT_EQ(noted.out, whole.imported().yaml);
  EXPECT_THAT(noted.err, HasSubstr("note: s0: "));
  const Exit lost = import_text(Export{{raw_json("{}"), {"destination_hive_HiveDTarget"}}}.json());
  EXPECT_EQ(lost.code, 1);
  EXPECT_THAT(lost.err, HasSubstr("lost: s1: "));
  for (const std::string& text :
       Strings{"", "{\"a\": ", "[]", "1e999", "PK\3\4", R"({"pipelineConfig": 1})",
               R"({"pipelineConfig": {"stages": [1]}})",
               R"({"pipelineConfig": {"stages": )" + std::string(100'000, '[') +
                   std::string(100'000, ']') + "}}"}) {
    const Exit refused = import_text(text);
    EXPECT_EQ(refused.code, 2);
    EXPECT_THAT(refused.err, HasSubstr("export.json: this is no Data Collector export: "));
  }
}

}  // namespace
}  // namespace headrace::test
