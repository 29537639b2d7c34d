#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

struct rd_kafka_s;

namespace headrace::test {

struct KafkaMessage {
  std::optional<std::string> value;
  std::optional<std::string> key = {};
  std::map<std::string, std::string> headers = {};
  int partition = 0;
  std::int64_t timestamp = 0;  // 0 for now.
};

// Fills and reads a broker through librdkafka alone. Everything throws if it fails.
class KafkaClient {
 public:
  using Properties = std::map<std::string, std::string>;
  using Handle = std::unique_ptr<rd_kafka_s, void (*)(rd_kafka_s*)>;

  explicit KafkaClient(std::string brokers, const Properties& producer_properties = {});

  void create_topic(const std::string& topic, int partitions, const Properties& config = {});
  void delete_topic(const std::string& topic);
  // As retention would, in the first partition.
  void expire_before(const std::string& topic, std::int64_t offset);

  // Both return once the broker has the messages.
  void send(const std::string& topic, const std::vector<KafkaMessage>& messages);
  void send_values(const std::string& topic, const std::vector<std::string>& values,
                   int partition = 0);

  // With a `transactional.id`.
  void begin();
  void commit();
  void abort();

  // What is committed, partition by partition. It waits for open transactions to end.
  std::vector<KafkaMessage> read(const std::string& topic);
  std::vector<std::string> read_values(const std::string& topic);

  // One for each partition. A group that has committed nothing is at 0.
  std::vector<std::int64_t> end_offsets(const std::string& topic);
  std::vector<std::int64_t> group_offsets(const std::string& group, const std::string& topic);
  // How many partitions each member has, in rising order. Empty during a rebalance.
  std::vector<int> shares(const std::string& group);

 private:
  Handle consumer(const std::string& group, const std::string& isolation) const;
  int partitions_of(const std::string& topic);

  std::string brokers_;
  std::string failure_;  // Of a delivery.
  Handle producer_;
  Handle observer_;
};

}  // namespace headrace::test
