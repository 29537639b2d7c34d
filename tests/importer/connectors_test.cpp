#include "tests/importer/import_test.h"
#include "tests/support/sql_client.h"

namespace headrace::test {
namespace {

Exported directory(const std::string& settings) {
  Json all = Json::parse(settings);
  all["conf.spoolDir"] = "in";
  return {"origin_spooldir_SpoolDirDSource", all.dump()};
}

TEST_F(ImportTest, EachFormatIsRead) {
  const auto read = [&](const std::string& settings, const std::string& text) {
    put("data", text);
    return run({{directory(settings), json_files()}});
  };
  EXPECT_THAT(
      read(R"({"dataFormat": "DELIMITED", "csvHeader": "IGNORE_HEADER", "csvSkipStartLines": 1,
                "csvFileFormat": "CUSTOM", "csvCustomDelimiter": ";", "csvCustomQuote": "'",
                "parseNull": true, "nullConstant": "NULL", "charset": "ISO-8859-1"})",
           "title\na;b\n'x;\xE9';NULL\n"),
      ElementsAre(R"({"0":"x;é","1":null})"));
  EXPECT_THAT(
      read(R"({"dataFormat": "DELIMITED", "csvHeader": "WITH_HEADER", "csvFileFormat": "MYSQL"})",
           "a\tb\n\"\t\\N\n1\n"),
      ElementsAre(R"({"a":"\"","b":null})", R"({"a":"1"})"));
  EXPECT_THAT(read(R"({"dataFormat": "JSON"})", "[1]\n"), ElementsAre("[1]"));
  EXPECT_THAT(read(R"({"dataFormat": "JSON", "jsonContent": "ARRAY_OBJECTS"})", "[{},{}]\n"),
              ElementsAre("{}", "{}"));
  EXPECT_THAT(read(R"({"dataFormat": "LOG", "logMode": "COMMON_LOG_FORMAT"})",
                   "10.0.0.1 - - [01/Jan/2024:00:00:00 +0000] \"GET /a HTTP/1.1\" 200 5\n"),
              ElementsAre(HasSubstr(R"("request":"/a")")));
}

TEST_F(ImportTest, FormatsThatDifferAreLosses) {
  put("a.xml", "<r><o id='1'><a>x</a></o></r>\n");
  const Imported xml = Export{
      {directory(R"({"dataFormat": "XML", "xmlRecordElement": "o"})"),
       json_files()}}.imported();
  EXPECT_THAT(xml.losses, ElementsAre(HasSubstr("XML gives other fields")));
  run_yaml(xml.yaml, folder.path());
  EXPECT_THAT(output(), ElementsAre(R"({"@id":"1","a":"x"})"));
  const Imported avro = Export{{directory(R"({"dataFormat": "AVRO"})"), json_files()}}.imported();
  EXPECT_THAT(avro.losses, ElementsAre("s0: the format AVRO has no counterpart"));
  EXPECT_THAT(problems_in(avro.yaml), Not(IsEmpty()));
}

TEST_F(ImportTest, FilesArePickedArchivedAndWrittenAndEventsFlow) {
  put("a1.json", "{\"a\":1,\"b\":\"x y\"}\n");
  put("b1.json", "{\"a\":2}\n");
  const Exported csv{"destination_localfilesystem_LocalFileSystemDTarget", R"({
    "configs.dirPathTemplate": "out", "configs.uniquePrefix": "sdc-${sdc:id()}", "configs.maxFileSize": 1,
    "configs.dataFormat": "DELIMITED", "configs.dataGeneratorFormatConfig.csvFileFormat": "TDF",
    "configs.idleTimeout": "${5 * MINUTES}"})"};
  const Exported finisher{
      "executor_finishpipeline_PipelineFinisherDExecutor",
      R"({"stageRecordPreconditions": ["${record:eventType() == 'no-more-data'}", "${true}"]})",
      {"s0-events"}};
  EXPECT_THAT(run({{directory(R"({"filePattern": "a.*\\.json", "pathMatcherMode": "REGEX",
                      "postProcessing": "ARCHIVE", "archiveDir": "done"})"),
                    csv, finisher, json_files("events", {"s0-events"})}}),
              ElementsAre("1\tx y"));
  EXPECT_TRUE(published_files(folder / "out").at(0).filename().native().starts_with("sdc-2"));
  EXPECT_TRUE(fs::exists(folder / "done/a1.json"));
  EXPECT_THAT(published_field(folder / "events", "type"), Contains("finished-file"));
  EXPECT_THAT(errors("code"), IsEmpty());
}

TEST_F(ImportTest, ATailNeedsNoTrashForItsSecondOutput) {
  put("app.log", "one\ntwo\n");
  const Exported tail{"origin_logtail_FileTailDSource",
                      R"({"conf.dataFormat": "TEXT", "conf.fileInfos":
    [{"fileFullPath": "in/app.log", "fileRollMode": "REVERSE_COUNTER", "tag": "app"}]})",
                      {},
                      {"lines", "meta"}};
  const Exported text{
      "destination_localfilesystem_LocalFileSystemDTarget",
      R"({"dirPathTemplate": "out/${record:attribute('tag')}", "dataFormat": "TEXT"})"};
  run({{tail, text, {"destination_devnull_NullDTarget", "{}", {"meta"}}}});
  EXPECT_EQ(published_text(folder / "out/app"), "one\ntwo\n");
}

TEST_F(ImportTest, DatabasesAreReadAskedAndWritten) {
  const auto database = SqlClient::connect("sqlite:" + (folder / "shop.db").native());
  database->run(R"(
    CREATE TABLE orders (id INTEGER, name TEXT);
    INSERT INTO orders VALUES (1, 'old'), (2, 'O''Neil'), (3, 'x'' OR ''1''=''1');
    CREATE TABLE people (tag TEXT, name TEXT);
    INSERT INTO people VALUES ('it''s O''Neil', 'Pat');
    CREATE TABLE copies (number INTEGER, name TEXT, first_name TEXT))");
  const auto connected = [](const std::string& name, const std::string& settings,
                            Strings inputs = {}) {
    Json all = Json::parse(settings);
    all["hikariConfigBean.connection.connectionString"] = "jdbc:sqlite:shop.db";
    return Exported{name, all.dump(), std::move(inputs)};
  };
  const Export copy{
      {connected("origin_jdbc_JdbcDSource", R"({"offsetColumn": "id", "initialOffset": "1",
         "query": "SELECT * FROM orders WHERE id > ${OFFSET} ORDER BY id;", "queryInterval": "${10 * SECONDS}"})"),
       connected("processor_jdbclookup_JdbcLookupDProcessor", R"j({"query":
         "SELECT name FROM ${table} -- who's who\nWHERE tag = 'it''s ${record:value('/name')}' AND ${record:value('/id')} > 0",
         "columnMappings": [{"columnName": "name", "field": "/first_name", "dataType": "USE_COLUMN_TYPE"}]})j"),
       connected("destination_jdbc_JdbcDTarget", R"({"tableNameTemplate": "copies",
         "columnNames": [{"columnName": "number", "field": "/id", "paramValue": "?"}]})"),
       {"executor_finishpipeline_PipelineFinisherDExecutor", "{}", {"s0-events"}}},
      R"({"constants": [{"key": "table", "value": "people"}]})"};
  EXPECT_THAT(copy.imported().yaml, HasSubstr("mode: once\n"));
  run(copy);
  EXPECT_THAT(run({{connected("origin_jdbc_JdbcDSource",
                              R"({"isIncrementalMode": false, "query": "SELECT * FROM copies"})"),
                    json_files()}}),
              ElementsAre(R"({"number":2,"name":"O'Neil","first_name":"Pat"})",
                          R"({"number":3,"name":"x' OR '1'='1","first_name":null})"));
}

TEST_F(ImportTest, KafkaStagesKeepTheirTopicsKeysAndProperties) {
  Export exported{{{"origin_multikafka_MultiKafkaDSource", R"({"conf.brokerURI": "127.0.0.1:1",
                     "conf.topicList": ["a", "b"], "conf.consumerGroup": "g", "conf.dataFormat": "TEXT",
                     "conf.kafkaOptions": [{"key": "auto.offset.reset", "value": "latest"},
                                           {"key": "client.id", "value": "me"}]})"},
                   {"destination_kafka_KafkaDTarget", R"({"conf.metadataBrokerList": "127.0.0.1:1",
                     "conf.runtimeTopicResolution": true, "conf.topicExpression": "${record:value('/t')}",
                     "conf.topic": "unused", "conf.partitionStrategy": "DEFAULT", "conf.partition": "${record:value('/k')}",
                     "conf.kafkaProducerConfigs": [{"key": "acks", "value": "1"}]})"}}};
  exported.errors = {
      "destination_kafka_ToErrorKafkaDTarget",
      R"({"conf.metadataBrokerList": "127.0.0.1:1", "conf.topic": "bad", "conf.dataFormat": "SDC_JSON"})"};
  const Imported imported = exported.imported();
  EXPECT_THAT(imported.losses, IsEmpty());
  EXPECT_THAT(imported.yaml, HasSubstr(R"(
    topics: [a, b]
    group: g
    start: latest
    format: text
    properties: {client.id: me}
  s1:
    type: kafka_producer
    inputs: [s0]
    brokers: "127.0.0.1:1"
    topic: ${record:value('/t')}
    key: ${record:value('/k')}
errors:
  type: kafka_producer
  brokers: "127.0.0.1:1"
  topic: bad
)"));
}

}  // namespace
}  // namespace headrace::test
