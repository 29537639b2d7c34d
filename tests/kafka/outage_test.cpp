// Runs whose broker is away.
#include <csignal>

#include "tests/kafka/kafka_test.h"

namespace headrace::test {
namespace {

using KafkaAbsentTest = ProgramTest;

class KafkaOutageTest : public KafkaTest {
 protected:
  KafkaOutageTest() { own_broker.emplace("kafka"); }
};

TEST_F(KafkaOutageTest, SigtermEndsEachKindOfRunAndNothingIsLost) {
  const std::string copy = group + "-copy";
  for (const std::string& topic : {in, out, copy}) kafka->create_topic(topic, 1);
  const std::map<std::string, Route> routes{
      {"send.yaml", {.sink = producer(out)}},
      {"receive.yaml", {.source = consumer()}},
      {"copy.yaml",
       {.source = consumer_of(fmt::format("topics: [{}]\ngroup: {}", in, copy)),
        .sink = producer(copy)}}};
  std::vector<std::unique_ptr<ChildProcess>> runs;
  for (const auto& [file, route] : routes) {
    write_text(folder / file, route.yaml());
    runs.push_back(std::make_unique<ChildProcess>(Strings{HEADRACE_BINARY, "run", file, "--follow"},
                                                  folder.path()));
  }
  put("1.json", as_lines(id_records(0, 5)));
  kafka->send_values(in, id_records(0, 5));
  ASSERT_TRUE(wait_until([&] {
    return kafka->end_offsets(out).at(0) == 5 && kafka->end_offsets(copy).at(0) >= 5 &&
           !(hidden_files(folder / "out").empty() && output().empty());
  }));

  broker().stop();
  put("2.json", as_lines(id_records(5, 10)));
  for (const auto& run : runs) {
    EXPECT_TRUE(wait_until([&] { return run->err().contains(broker().address()); }))
        << "it does not say that the broker is away: " << run->err();
  }
  for (const auto& run : runs) run->signal(SIGTERM);
  for (const auto& run : runs) EXPECT_EQ(run->wait(), 0) << run->err();

  broker().start();
  kafka.emplace(broker().address());
  kafka->send_values(in, id_records(5, 10));
  for (const auto& [file, route] : routes) {
    const Exit exit = headrace({"run", file});
    EXPECT_EQ(exit.code, 0) << exit.err;
  }
  EXPECT_THAT(kafka->read_values(out), ::testing::IsSupersetOf(id_records(0, 10)));
  EXPECT_EQ(output(), id_records(0, 10));
  EXPECT_EQ(kafka->read_values(copy), id_records(0, 10));
}

TEST_F(KafkaAbsentTest, AFiniteRunFailsAndNamesTheBroker) {
  const ClosedPort port;
  const std::string address = "127.0.0.1:" + port.number();
  put("records.json", "{}\n");
  for (const std::string name : {"kafka-consume", "kafka-produce"})
    write_text(folder / (name + ".yaml"), example_pipeline(name));
  ChildProcess consume = start({"run", "kafka-consume.yaml", "-p", "brokers=" + address});
  ChildProcess produce = start({"run", "kafka-produce.yaml", "-p", "brokers=" + address});
  ChildProcess check =
      start({"validate", "kafka-consume.yaml", "--connect", "-p", "brokers=" + address});
  EXPECT_EQ(consume.wait(), 1);
  EXPECT_EQ(produce.wait(), 1);
  EXPECT_EQ(check.wait(), 2);
  for (const ChildProcess* run : {&consume, &produce, &check})
    EXPECT_THAT(run->err(), HasSubstr(address));
}

}  // namespace
}  // namespace headrace::test
