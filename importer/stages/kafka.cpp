#include <fmt/format.h>

#include "importer/formats.h"
#include "importer/stages/translators.h"

namespace headrace::importer {
namespace {

void add_login(Translation& stage, const std::string& jaas, Json& properties) {
  const std::string login = stage.migration.resolve(jaas);
  const Strings user = match(R"re(.*\busername\s*=\s*"([^"]*)".*)re", login);
  if (user.empty()) return stage.lose("sasl.jaas.config has no counterpart, but for a password");
  const Strings password = match(R"re(.*\bpassword\s*=\s*"(.*)".*)re", jaas);
  properties["sasl.username"] = user[1];
  properties["sasl.password"] =
      stage.migration.secret("kafka_password", password.empty() ? "" : password[1]);
}

// Java's client and librdkafka share most names. Loading the pipeline reports the others.
Json properties_of(Translation& stage, std::string_view key) {
  Json properties =
      compact({{"security.protocol",
                stage.config.choice("securityOption", {{"PLAINTEXT", ""},
                                                       {"SSL", "SSL"},
                                                       {"SSL_AUTH", "SSL"},
                                                       {"SASL_PLAINTEXT", "SASL_PLAINTEXT"},
                                                       {"SASL_SSL", "SASL_SSL"}})}});
  if (!properties.empty())
    stage.lose("key stores and Kerberos settings are not carried over; add them to `properties`");
  stage.config.ignore(R"(securityConfig\..*|connectionSelection)");
  for (const auto& [name, value] : stage.config.pairs(key)) {
    if (name == "sasl.jaas.config") {
      add_login(stage, value, properties);
    } else if (matches(R"(ssl\.(trust|key)store\..*|ssl\.key\.password)", name)) {
      stage.lose("Java's key stores are not read; set ssl.ca.location and the like to PEM files");
    } else if (matches(R"(.*serializer|(request\.required\.)?acks|(enable\.)?auto\.commit.*|)"
                       R"(max\.poll\.records|buffer\.memory|max\.block\.ms|max\.request\.size)",
                       name)) {
      stage.note(fmt::format("the property {} is left out, since Headrace decides that", name));
    } else {
      const bool is_secret = names_secret(name) || holds_secret(value);
      properties[name] = is_secret ? stage.migration.secret("kafka_" + name, value) : value;
    }
  }
  return properties;
}

std::string brokers_of(Config& config) {
  return config.text("metadataBrokerList", config.text("brokerURI"));
}

}  // namespace

void kafka_consumer(Translation& stage) {
  Config& config = stage.config;
  Json properties =
      properties_of(stage, config.has("kafkaOptions") ? "kafkaOptions" : "kafkaConsumerConfigs");
  std::string start =
      config.choice("kafkaAutoOffsetReset", {{"EARLIEST", ""}, {"LATEST", "latest"}});
  if (matches("latest|largest", properties.value("auto.offset.reset", ""))) start = "latest";
  properties.erase("auto.offset.reset");
  stage.add("kafka_consumer",
            {{"brokers", brokers_of(config)},
             {"topics", config.texts(config.has("topicList") ? "topicList" : "topic")},
             {"group", config.text("consumerGroup", "streamsetsDataCollector")},
             {"start", start},
             {"format", shortened(reading_format(stage))},
             {"properties", properties}});
  const std::string capture = config.text("keyCaptureMode", "NONE");
  const std::string key = "${record:attribute('key')}";
  if (capture.contains("FIELD"))
    stage.add_entry("expression", "fields", config.text("keyCaptureField", "/kafkaMessageKey"),
                    key);
  if (capture.contains("HEADER")) {
    stage.add_entry("expression", "attributes",
                    config.text("keyCaptureAttribute", "kafkaMessageKey"), key);
  }
  config.ignore(R"(zookeeperConnect|keyCapture\w+|(key|value)Deserializer|timestampsEnabled|)"
                "timestampToSearchOffsets|maxRatePerPartition|userPrincipal");
}

void kafka_producer(Translation& stage) {
  Config& config = stage.config;
  const bool is_computed = config.flag("runtimeTopicResolution");
  std::string key = config.text("kafkaMessageKey");
  if (key.contains("avro:decode")) key.clear();  // The default, for Avro keys.
  if (!config.choice("partitionStrategy", {{"ROUND_ROBIN", ""}, {"RANDOM", ""}, {"DEFAULT", "key"}})
           .empty()) {
    key = config.text("partition", key);
  }
  // Null stays no key, but an attribute that the consumer here sets is empty text instead.
  if (key == "${record:attribute('kafkaMessageKey')}")
    key =
        "${empty record:attribute('kafkaMessageKey') ? null : record:attribute('kafkaMessageKey')}";
  stage.add("kafka_producer", {{"brokers", brokers_of(config)},
                               {"topic", config.text(is_computed ? "topicExpression" : "topic")},
                               {"key", key},
                               {"format", writing_format(stage)},
                               {"properties", properties_of(stage, "kafkaProducerConfigs")}});
  if (is_computed) config.choice("topicWhiteList", {{"*", ""}});
  config.choice("messageKeyFormat", {{"STRING", ""}});
  config.ignore(R"(topic\w*|partition|(key|value)Serializer|userPrincipal|responseType)");
}

}  // namespace headrace::importer
