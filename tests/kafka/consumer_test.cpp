// What kafka_consumer makes of messages.
#include "tests/kafka/kafka_test.h"

namespace headrace::test {
namespace {

using Json = nlohmann::json;
using ::testing::UnorderedElementsAre;
using KafkaConsumerTest = KafkaTest;

const std::string kAttributesToFields = R"(type: python
script: |
  for record in records:
      record.value.update(record.attributes)
      output.write(record)
)";

TEST_F(KafkaConsumerTest, TheExamplesCarryRecordsThereAndBackUnchanged) {
  Strings records = id_records(0, 5000);
  records.emplace_back(R"({"big":12345678901234567890123,"price":0.10,"a":[null,{"é":"\n"}]})");
  put("records.json", as_lines(records));
  kafka->create_topic(in, 1);
  Strings parameters{"-p", "brokers=" + broker().address(), "-p", "topic=" + in};

  save_example("kafka-produce");
  EXPECT_EQ(finish("run", parameters), "5001 read, 5001 written, 0 errors, 0 dropped");
  EXPECT_TRUE(same_lines(kafka->read_values(in), records));
  EXPECT_EQ(finish("run", parameters), "0 read, 0 written, 0 errors, 0 dropped");

  save_example("kafka-consume");
  parameters.insert(parameters.end(), {"-p", "group=" + group, "--state", "consumer"});
  EXPECT_EQ(finish("run", parameters), "5001 read, 5001 written, 0 errors, 0 dropped");
  EXPECT_TRUE(same_lines(output(), records));
  EXPECT_EQ(committed(), Offsets{5001});
}

TEST_F(KafkaConsumerTest, AMessageGivesItsAttributes) {
  kafka->create_topic(in, 2);
  kafka->send(in, {{"{}", "clé", {{"trace", "a b"}, {"empty", ""}}, 1, 1'700'000'000'123},
                   {"{}", "\xff\xfe", {{"raw", "\x80"}}, 1, 1'700'000'000'456},
                   {"{}", std::nullopt, {}, 1, 1'700'000'000'789}});
  save({.source = consumer(), .stages = {kAttributesToFields}});
  finish();

  const auto with_place = [&](const char* offset, const char* timestamp, Json rest) {
    rest.update({{"topic", in}, {"partition", "1"}, {"offset", offset}, {"timestamp", timestamp}});
    return rest;
  };
  const Strings lines = output();
  ASSERT_EQ(lines.size(), 3);
  EXPECT_EQ(Json::parse(lines[0]),
            with_place("0", "1700000000123",
                       {{"key", "clé"}, {"header.trace", "a b"}, {"header.empty", ""}}));
  EXPECT_EQ(
      Json::parse(lines[1]),
      with_place("1", "1700000000456", {{"key_base64", "//4="}, {"header_base64.raw", "gA=="}}));
  EXPECT_EQ(Json::parse(lines[2]), with_place("2", "1700000000789", Json::object()));
}

TEST_F(KafkaConsumerTest, APatternMatchesWholeNames) {
  for (const std::string& topic : {in + "1", in + "22", in + "3x", "x" + in + "4"}) {
    kafka->create_topic(topic, 1);
    kafka->send_values(topic, {"{}"});
  }
  save({.source = consumer_of(fmt::format("pattern: '{}[0-9]+'\ngroup: {}", in, group)),
        .stages = {kAttributesToFields}});
  finish();
  EXPECT_THAT(output("topic"), UnorderedElementsAre(in + "1", in + "22"));
}

TEST_F(KafkaConsumerTest, EachCsvMessageHasItsOwnHeader) {
  kafka->create_topic(in, 1);
  kafka->send_values(in, {"a,b\n1,2\n3,\"x\ny\"\n", "b,c\r\n5,6", "7,8"});
  save({.source = consumer("csv")});
  EXPECT_EQ(finish(), "4 read, 3 written, 1 errors, 0 dropped");
  EXPECT_EQ(output(),
            (Strings{R"({"a":"1","b":"2"})", R"({"a":"3","b":"x\ny"})", R"({"b":"5","c":"6"})"}));
  EXPECT_EQ(errors("source"), Strings{in + "/0:2"});
}

TEST_F(KafkaConsumerTest, CsvColumnsCanBeNamedInThePipeline) {
  kafka->create_topic(in, 1);
  kafka->send_values(in, {"1,00420", "2,\"x,y\""});
  save({.source = consumer("{type: csv, columns: [id, code]}")});
  finish();
  EXPECT_EQ(output("code"), (Strings{"00420", "x,y"}));
}

TEST_F(KafkaConsumerTest, BadMessagesAreErrorsAndEmptyOnesAreDropped) {
  kafka->create_topic(in, 1);
  kafka->send(in, {{R"({"id":0})"},
                   {R"({"id":)"},
                   {R"({"id":1})"},
                   {std::nullopt, "deleted"},
                   {fmt::format(R"({{"id":"{:2000}"}})", "")},
                   {""},
                   {"\xff\xfe{"},
                   {R"({"id":2})"}});
  save({.source = consumer("{type: json, max_record_bytes: 1024}")});
  EXPECT_EQ(finish(), "8 read, 3 written, 3 errors, 2 dropped");
  EXPECT_EQ(output(), id_records(0, 3));
  EXPECT_EQ(errors("source"), (Strings{in + "/0:1", in + "/0:4", in + "/0:6"}));
  EXPECT_EQ(errors("record").at(0), R"({"id":)");
  EXPECT_EQ(committed(), Offsets{8});
}

TEST_F(KafkaConsumerTest, AReplaySendsRejectedMessagesThroughAgain) {
  kafka->create_topic(in, 1);
  kafka->send_values(in, id_records(0, 4));
  save({.source = consumer(),
        .stages = {kAttributesToFields + "preconditions: ['${record.id != 2}']"}});
  EXPECT_EQ(finish(), "4 read, 3 written, 1 errors, 0 dropped");

  kafka->send_values(in, id_records(4, 5));
  save({.source = consumer(), .stages = {kAttributesToFields}});
  EXPECT_EQ(finish("replay"), "1 read, 1 written, 0 errors, 0 dropped");
  EXPECT_EQ(committed(), Offsets{4});
  EXPECT_EQ(finish(), "1 read, 1 written, 0 errors, 0 dropped");
  EXPECT_EQ(output("id"), (Strings{"0", "1", "3", "2", "4"}));
  EXPECT_EQ(output("offset"), output("id"));
}

TEST_F(KafkaConsumerTest, AMissingTopicFailsAFiniteRunAndIsNotCreated) {
  save({.source = consumer()});
  const Exit exit = headrace({"run", "pipeline.yaml"});
  EXPECT_EQ(exit.code, 1);
  EXPECT_THAT(exit.err, HasSubstr(in));
  EXPECT_THAT(kafka->end_offsets(in), IsEmpty());
}

}  // namespace
}  // namespace headrace::test
