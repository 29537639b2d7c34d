#pragma once

#include <fmt/format.h>

#include "tests/kafka/client.h"
#include "tests/support/program_test.h"
#include "tests/support/server.h"
#include "tests/support/wait_until.h"

namespace headrace::test {

using Offsets = std::vector<std::int64_t>;

// A broker, and names for a group and two topics that no other test has.
class KafkaTest : public ProgramTest {
 protected:
  void SetUp() override {
    if (broker().start_or_skip()) kafka.emplace(broker().address());
  }
  void TearDown() override { kafka.reset(); }
  Server& broker() { return own_broker ? *own_broker : Server::shared("kafka"); }

  // The stages' settings, which end with a line break so that more can follow.
  std::string consumer(const std::string& format = "json") {
    return consumer_of(fmt::format("topics: [{}]\ngroup: {}", in, group), format);
  }
  std::string consumer_of(const std::string& topics_and_group, const std::string& format = "json") {
    // The group soon gives up a member that was killed.
    return fmt::format(
        "type: kafka_consumer\nbrokers: {}\n{}\nformat: {}\n"
        "properties: {{session.timeout.ms: 3000, heartbeat.interval.ms: 300}}\n",
        broker().address(), topics_and_group, format);
  }
  std::string producer(const std::string& topic) {
    return fmt::format("type: kafka_producer\nbrokers: {}\ntopic: {}\n", broker().address(), topic);
  }

  Offsets committed() { return kafka->group_offsets(group, in); }

  std::optional<Server> own_broker;  // Made by the constructor of a test that stops it.
  std::optional<KafkaClient> kafka;
  const std::string group = unique_name();
  const std::string in = group + "-in";
  const std::string out = group + "-out";
};

}  // namespace headrace::test
