// What kafka_producer sends, and what it does with a message that is refused.
#include "tests/kafka/kafka_test.h"

namespace headrace::test {
namespace {

using Json = nlohmann::json;
using Headers = std::map<std::string, std::string>;
using KafkaProducerTest = KafkaTest;

std::string padded(int id, int bytes) {
  return fmt::format(R"({{"id":{},"padding":"{:{}}"}})", id, "", bytes);
}

TEST_F(KafkaProducerTest, TopicKeyAndHeadersComeFromExpressions) {
  kafka->create_topic(out + "a", 1);
  kafka->create_topic(out + "b", 1);
  const Strings records{R"({"to":"a","id":1})", R"({"to":"b","id":"é"})", R"({"to":"a"})",
                        R"({"to":"no such/name","id":4})"};
  put("records.json", as_lines(records));
  save({.sink = producer(out + "${record.to}") +
                "key: ${record.id}\nheaders: {to: 'topic ${record.to}', fixed: text}"});
  EXPECT_EQ(finish(), "4 read, 3 written, 1 errors, 0 dropped");
  EXPECT_EQ(errors("record"), Strings{records[3]});

  const std::vector<KafkaMessage> first = kafka->read(out + "a");
  ASSERT_EQ(first.size(), 2);
  EXPECT_EQ(first[0].value, records[0]);
  EXPECT_EQ(first[0].key, "1");
  EXPECT_EQ(first[0].headers, (Headers{{"to", "topic a"}, {"fixed", "text"}}));
  EXPECT_EQ(first[1].key, std::nullopt);
  EXPECT_EQ(kafka->read(out + "b").at(0).key, "é");
}

TEST_F(KafkaProducerTest, AKeyStaysInOnePartitionAndInOrder) {
  constexpr int kKeys = 50;
  constexpr int kRecords = 30'000;
  kafka->create_topic(out, 4);
  for (int first = 0; first < kRecords; first += 1000)
    put(fmt::format("{:05}.json", first), as_lines(id_records(first, first + 1000)));
  save({.sink = producer(out) + fmt::format("key: ${{record.id % {}}}", kKeys)});
  finish("run", {"--threads", "4"});

  std::map<int, int> partitions;
  std::map<int, int> counts;
  const std::vector<KafkaMessage> messages = kafka->read(out);
  EXPECT_EQ(messages.size(), kRecords);
  for (const KafkaMessage& message : messages) {
    const int key = std::stoi(message.key.value());
    const int id = key + kKeys * counts[key]++;
    ASSERT_EQ(partitions.try_emplace(key, message.partition).first->second, message.partition);
    ASSERT_EQ(message.value, id_records(id, id + 1)[0]);
  }
}

TEST_F(KafkaProducerTest, ItIsIdempotent) {
  kafka->create_topic(out, 1);
  put("records.json", "{}\n");
  save({.sink = producer(out)});
  finish();
  // A batch in the broker's log has its producer's id here, or -1. librdkafka asks for an id only
  // when it is idempotent, which needs acks=all.
  const std::string log =
      read_text(broker().folder() / "data" / (out + "-0") / "00000000000000000000.log");
  EXPECT_NE(log.substr(43, 8), std::string(8, '\xff'));
}

TEST_F(KafkaProducerTest, ItCanBeTheErrorDestination) {
  kafka->create_topic(out, 1, {{"max.message.bytes", "2000"}});
  put("records.json", as_lines({padded(0, 1), "{broken}", padded(1, 5000), padded(2, 1)}));
  save({.sink = "type: local_fs\npath: out\npreconditions: ['${record.id == 0}']",
        .errors = producer(out) + "key: ${record:errorStage()}"});
  EXPECT_EQ(finish(), "4 read, 1 written, 3 errors, 0 dropped");

  Strings found;
  for (const KafkaMessage& message : kafka->read(out)) {
    const Json error = Json::parse(message.value.value());
    found.push_back(fmt::format("{} {} {}", message.key.value(),
                                error.at("position").at("line").dump(), error.at("record").dump()));
  }
  EXPECT_THAT(found, ::testing::UnorderedElementsAre(R"(source 2 "{broken}")", "sink 3 null",
                                                     "sink 4 " + padded(2, 1)));
}

// The parameter says whether the origin is Kafka, which makes the producer transactional.
class KafkaRefusalTest : public KafkaTest, public ::testing::WithParamInterface<bool> {
 protected:
  // Four of the records have no key, and that much padding.
  void expect_refused(int padding) {
    Strings records;
    Strings accepted;
    Strings refused;
    for (int id = 0; id < 300; ++id) {
      const bool is_bad = id % 100 == 7 || id == 299;
      records.push_back(is_bad ? padded(id, padding) : fmt::format(R"({{"key":"k{}"}})", id));
      (is_bad ? refused : accepted).push_back(records.back());
    }
    Route route{.sink = producer(out) + "key: ${record.key}"};
    if (GetParam()) {
      kafka->create_topic(in, 1, {{"max.message.bytes", "3000000"}});
      KafkaClient(broker().address(), {{"message.max.bytes", "3000000"}}).send_values(in, records);
      route.source = consumer();
    } else {
      put("records.json", as_lines(records));
    }
    save(route);
    EXPECT_EQ(finish(), "300 read, 296 written, 4 errors, 0 dropped");
    EXPECT_TRUE(same_lines(kafka->read_values(out), accepted));
    EXPECT_TRUE(errors("record") == refused);
    EXPECT_EQ(errors("stage"), Strings(4, "sink"));
    EXPECT_EQ(finish(), "0 read, 0 written, 0 errors, 0 dropped");
  }
};

TEST_P(KafkaRefusalTest, TooLargeByDefault) {
  kafka->create_topic(out, 1);
  expect_refused(1'200'000);
}

TEST_P(KafkaRefusalTest, TooLargeForTheTopic) {
  kafka->create_topic(out, 1, {{"max.message.bytes", "2000"}});
  expect_refused(3000);
}

TEST_P(KafkaRefusalTest, NoKeyForACompactedTopic) {
  kafka->create_topic(out, 1, {{"cleanup.policy", "compact"}});
  expect_refused(1);
}

INSTANTIATE_TEST_SUITE_P(Origins, KafkaRefusalTest, ::testing::Bool(), [](const auto& from_kafka) {
  return from_kafka.param ? "InATransaction" : "FromFiles";
});

}  // namespace
}  // namespace headrace::test
