// TLS and SASL, through `properties`.
#include <librdkafka/rdkafka.h>

#include "tests/kafka/kafka_test.h"

namespace headrace::test {
namespace {

class KafkaSecurityTest : public KafkaTest {
 protected:
  void SetUp() override {
    KafkaTest::SetUp();
    if (!kafka) return;
    kafka->create_topic(in, 1);
    put("records.json", as_lines(id_records(0, 3)));
    for (const std::string& line : lines_of(read_text(broker().folder() / "sasl_ssl.properties")))
      properties[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
  }

  std::string secure(const std::string& settings) const {
    nlohmann::json rest = properties;
    rest.erase("bootstrap.servers");
    return fmt::format("{}\nbrokers: {}\nproperties: {}", settings,
                       properties.at("bootstrap.servers"), rest.dump());
  }
  Route sending() const { return {.sink = secure("type: kafka_producer\ntopic: " + in)}; }
  Route receiving() const {
    return {.source = secure(fmt::format(
                "type: kafka_consumer\ntopics: [{}]\ngroup: {}\nformat: json", in, group))};
  }

  // Returns the command's messages. No output may have the password.
  std::string expect_exit(int code, const Strings& arguments) {
    const Exit exit = headrace(arguments);
    EXPECT_EQ(exit.code, code) << exit.err;
    expect_hidden(properties.at("sasl.password"), exit.out + exit.err);
    return exit.err;
  }

  KafkaClient::Properties properties;
};

TEST_F(KafkaSecurityTest, RecordsPassBothWaysAndNoOutputHasThePassword) {
  properties["debug"] = "conf,security";
  save(sending());
  expect_exit(0, {"validate", "pipeline.yaml", "--connect", "--json"});
  expect_exit(0, {"run", "pipeline.yaml", "--json", "--state", "sender"});
  save(receiving());
  expect_exit(0, {"preview", "pipeline.yaml"});
  expect_exit(0, {"run", "pipeline.yaml", "--json"});
  EXPECT_EQ(output(), id_records(0, 3));
}

TEST_F(KafkaSecurityTest, AWrongPasswordIsReportedButNotShown) {
  properties["sasl.password"] = "not-the-password";
  save(sending());
  EXPECT_THAT(expect_exit(1, {"run", "pipeline.yaml", "--json"}), HasSubstr("uthentication"));
  EXPECT_EQ(kafka->end_offsets(in), Offsets{0});
}

TEST_F(KafkaSecurityTest, AFailedScramLoginNamesALibraryThatIsTooOld) {
  properties.erase("sasl.mechanisms");
  properties["sasl.mechanism"] = "SCRAM-SHA-256";
  save(sending());
  EXPECT_EQ(expect_exit(1, {"run", "pipeline.yaml"}).contains("librdkafka before 2.6.1"),
            rd_kafka_version() < 0x02060100);
}

TEST_F(KafkaSecurityTest, AnUnknownCertificateIsRefused) {
  properties.erase("ssl.ca.location");
  save(receiving());
  EXPECT_THAT(expect_exit(1, {"run", "pipeline.yaml"}), HasSubstr("certificate"));
}

TEST_F(KafkaSecurityTest, AMisspeltPropertyIsNamedWithoutItsValue) {
  properties["sasl.pasword"] = properties.at("sasl.password");
  save(receiving());
  EXPECT_THAT(expect_exit(2, {"validate", "pipeline.yaml"}), HasSubstr("sasl.pasword"));
}

}  // namespace
}  // namespace headrace::test
