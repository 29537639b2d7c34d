#include "tests/kafka/client.h"

#include <librdkafka/rdkafka.h>

#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>

#include "tests/support/wait_until.h"

namespace headrace::test {
namespace {

constexpr int kTimeoutMs = std::chrono::milliseconds(kDeadline).count();

template <typename T, typename Destroy>
std::unique_ptr<T, Destroy> own(T* pointer, Destroy destroy) {
  return {pointer, destroy};
}

void check(rd_kafka_resp_err_t code) {
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) throw std::runtime_error(rd_kafka_err2str(code));
}

void check(rd_kafka_error_t* error) {
  if (const auto owned = own(error, rd_kafka_error_destroy))
    throw std::runtime_error(rd_kafka_error_string(error));
}

void note_failure(rd_kafka_t* /*client*/, const rd_kafka_message_t* message, void* failure) {
  if (message->err != 0) *static_cast<std::string*>(failure) = rd_kafka_err2str(message->err);
}

KafkaClient::Handle connect(rd_kafka_type_t type, const std::string& brokers,
                            KafkaClient::Properties properties, std::string* failure = nullptr) {
  properties.insert(
      {{"bootstrap.servers", brokers}, {"log_level", "0"}, {"reconnect.backoff.max.ms", "200"}});
  std::array<char, 512> reason{};
  rd_kafka_conf_t* conf = rd_kafka_conf_new();
  for (const auto& [name, value] : properties) {
    if (rd_kafka_conf_set(conf, name.c_str(), value.c_str(), reason.data(), reason.size()) != 0)
      throw std::runtime_error(reason.data());
  }
  rd_kafka_conf_set_opaque(conf, failure);
  rd_kafka_conf_set_dr_msg_cb(conf, note_failure);
  KafkaClient::Handle client(rd_kafka_new(type, conf, reason.data(), reason.size()),
                             rd_kafka_destroy);
  if (!client) throw std::runtime_error(reason.data());
  return client;
}

KafkaClient::Properties for_producer(KafkaClient::Properties properties) {
  properties.insert({{"enable.idempotence", "true"}, {"linger.ms", "1"}});
  return properties;
}

// The answer to the request that `ask` makes on a queue.
template <typename Ask>
auto administer(rd_kafka_t* client, Ask ask) {
  const auto queue = own(rd_kafka_queue_new(client), rd_kafka_queue_destroy);
  ask(queue.get());
  auto event = own(rd_kafka_queue_poll(queue.get(), kTimeoutMs), rd_kafka_event_destroy);
  check(event ? rd_kafka_event_error(event.get()) : RD_KAFKA_RESP_ERR__TIMED_OUT);
  return event;
}

auto partition_list(const std::string& topic, int count) {
  auto list = own(rd_kafka_topic_partition_list_new(count), rd_kafka_topic_partition_list_destroy);
  for (int partition = 0; partition < count; ++partition) {
    rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), partition)->offset =
        RD_KAFKA_OFFSET_BEGINNING;
  }
  return list;
}

std::optional<std::string> bytes(const void* data, std::size_t size) {
  if (data == nullptr) return std::nullopt;
  return std::string(static_cast<const char*>(data), size);
}

KafkaMessage copy_of(const rd_kafka_message_t& message) {
  KafkaMessage copy{.value = bytes(message.payload, message.len),
                    .key = bytes(message.key, message.key_len),
                    .partition = message.partition};
  rd_kafka_headers_t* headers = nullptr;
  if (rd_kafka_message_headers(&message, &headers) != 0) return copy;
  const char* name = nullptr;
  const void* value = nullptr;
  std::size_t size = 0;
  for (std::size_t at = 0; rd_kafka_header_get_all(headers, at, &name, &value, &size) == 0; ++at)
    copy.headers[name] = bytes(value, size).value_or("");
  return copy;
}

}  // namespace

KafkaClient::KafkaClient(std::string brokers, const Properties& producer_properties)
    : brokers_(std::move(brokers)),
      producer_(connect(RD_KAFKA_PRODUCER, brokers_, for_producer(producer_properties), &failure_)),
      observer_(connect(RD_KAFKA_CONSUMER, brokers_, {{"isolation.level", "read_uncommitted"}})) {
  if (producer_properties.contains("transactional.id"))
    check(rd_kafka_init_transactions(producer_.get(), kTimeoutMs));
}

KafkaClient::Handle KafkaClient::consumer(const std::string& group,
                                          const std::string& isolation) const {
  return connect(RD_KAFKA_CONSUMER, brokers_,
                 {{"group.id", group},
                  {"isolation.level", isolation},
                  {"enable.auto.commit", "false"},
                  {"enable.partition.eof", "true"},
                  {"fetch.wait.max.ms", "10"}});
}

int KafkaClient::partitions_of(const std::string& topic) {
  const rd_kafka_metadata_t* metadata = nullptr;
  check(rd_kafka_metadata(observer_.get(), 1, nullptr, &metadata, kTimeoutMs));
  const auto owned = own(metadata, rd_kafka_metadata_destroy);
  for (const rd_kafka_metadata_topic_t& found : std::span(metadata->topics, metadata->topic_cnt)) {
    if (found.topic == topic) return found.partition_cnt;
  }
  return 0;
}

void KafkaClient::create_topic(const std::string& topic, int partitions, const Properties& config) {
  const auto wanted = own(rd_kafka_NewTopic_new(topic.c_str(), partitions, 1, nullptr, 0),
                          rd_kafka_NewTopic_destroy);
  for (const auto& [name, value] : config)
    check(rd_kafka_NewTopic_set_config(wanted.get(), name.c_str(), value.c_str()));
  administer(observer_.get(), [&](rd_kafka_queue_t* queue) {
    rd_kafka_NewTopic_t* one = wanted.get();
    rd_kafka_CreateTopics(observer_.get(), &one, 1, nullptr, queue);
  });
  if (!wait_until([&] { return std::ssize(end_offsets(topic)) == partitions; }))
    throw std::runtime_error("the broker did not create " + topic);
}

void KafkaClient::delete_topic(const std::string& topic) {
  const auto unwanted = own(rd_kafka_DeleteTopic_new(topic.c_str()), rd_kafka_DeleteTopic_destroy);
  administer(observer_.get(), [&](rd_kafka_queue_t* queue) {
    rd_kafka_DeleteTopic_t* one = unwanted.get();
    rd_kafka_DeleteTopics(observer_.get(), &one, 1, nullptr, queue);
  });
  if (!wait_until([&] { return partitions_of(topic) == 0; }))
    throw std::runtime_error("the broker did not delete " + topic);
}

void KafkaClient::expire_before(const std::string& topic, std::int64_t offset) {
  const auto list =
      own(rd_kafka_topic_partition_list_new(1), rd_kafka_topic_partition_list_destroy);
  rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), 0)->offset = offset;
  const auto unwanted = own(rd_kafka_DeleteRecords_new(list.get()), rd_kafka_DeleteRecords_destroy);
  administer(observer_.get(), [&](rd_kafka_queue_t* queue) {
    rd_kafka_DeleteRecords_t* one = unwanted.get();
    rd_kafka_DeleteRecords(observer_.get(), &one, 1, nullptr, queue);
  });
}

void KafkaClient::send(const std::string& topic, const std::vector<KafkaMessage>& messages) {
  const auto data = [](const std::optional<std::string>& text) {
    return text ? const_cast<char*>(text->data()) : nullptr;
  };
  for (const KafkaMessage& message : messages) {
    rd_kafka_headers_t* headers = rd_kafka_headers_new(message.headers.size());
    for (const auto& [name, value] : message.headers)
      rd_kafka_header_add(headers, name.c_str(), -1, value.data(), std::ssize(value));
    check(rd_kafka_producev(
        producer_.get(), RD_KAFKA_V_TOPIC(topic.c_str()), RD_KAFKA_V_PARTITION(message.partition),
        RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
        RD_KAFKA_V_VALUE(data(message.value), message.value.value_or("").size()),
        RD_KAFKA_V_KEY(data(message.key), message.key.value_or("").size()),
        RD_KAFKA_V_TIMESTAMP(message.timestamp), RD_KAFKA_V_HEADERS(headers), RD_KAFKA_V_END));
  }
  // Long enough for the broker to restart.
  check(rd_kafka_flush(producer_.get(), 4 * kTimeoutMs));
  if (!failure_.empty()) throw std::runtime_error(failure_);
}

void KafkaClient::send_values(const std::string& topic, const std::vector<std::string>& values,
                              int partition) {
  std::vector<KafkaMessage> messages;
  messages.reserve(values.size());
  for (const std::string& value : values)
    messages.push_back({.value = value, .partition = partition});
  send(topic, messages);
}

void KafkaClient::begin() { check(rd_kafka_begin_transaction(producer_.get())); }
void KafkaClient::commit() { check(rd_kafka_commit_transaction(producer_.get(), kTimeoutMs)); }
void KafkaClient::abort() { check(rd_kafka_abort_transaction(producer_.get(), kTimeoutMs)); }

std::vector<KafkaMessage> KafkaClient::read(const std::string& topic) {
  const std::vector<std::int64_t> ends = end_offsets(topic);
  std::vector<std::int64_t> reached(ends.size());
  const Handle reader = consumer("never-joined", "read_committed");
  check(rd_kafka_assign(reader.get(), partition_list(topic, std::ssize(ends)).get()));
  std::vector<KafkaMessage> messages;
  while (!std::ranges::equal(reached, ends, std::greater_equal())) {
    const auto message =
        own(rd_kafka_consumer_poll(reader.get(), kTimeoutMs), rd_kafka_message_destroy);
    if (message && message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      reached.at(message->partition) = message->offset;
      continue;
    }
    check(message ? message->err : RD_KAFKA_RESP_ERR__TIMED_OUT);
    messages.push_back(copy_of(*message));
  }
  std::ranges::stable_sort(messages, {}, &KafkaMessage::partition);
  return messages;
}

std::vector<std::string> KafkaClient::read_values(const std::string& topic) {
  std::vector<std::string> values;
  for (const KafkaMessage& message : read(topic)) values.push_back(message.value.value());
  return values;
}

std::vector<std::int64_t> KafkaClient::end_offsets(const std::string& topic) {
  std::vector<std::int64_t> ends(partitions_of(topic));
  for (int partition = 0; partition < std::ssize(ends); ++partition) {
    // A new partition takes a moment to serve.
    const bool served = wait_until([&] {
      std::int64_t start = 0;
      return rd_kafka_query_watermark_offsets(observer_.get(), topic.c_str(), partition, &start,
                                              &ends[partition], kTimeoutMs) == 0;
    });
    if (!served) throw std::runtime_error("the broker does not serve " + topic);
  }
  return ends;
}

std::vector<std::int64_t> KafkaClient::group_offsets(const std::string& group,
                                                     const std::string& topic) {
  const auto list = partition_list(topic, partitions_of(topic));
  check(rd_kafka_committed(consumer(group, "read_uncommitted").get(), list.get(), kTimeoutMs));
  std::vector<std::int64_t> offsets;
  for (const rd_kafka_topic_partition_t& partition : std::span(list->elems, list->cnt)) {
    check(partition.err);
    offsets.push_back(std::max<std::int64_t>(partition.offset, 0));
  }
  return offsets;
}

std::vector<int> KafkaClient::shares(const std::string& group) {
  const auto event = administer(observer_.get(), [&](rd_kafka_queue_t* queue) {
    const char* one = group.c_str();
    rd_kafka_DescribeConsumerGroups(observer_.get(), &one, 1, nullptr, queue);
  });
  std::size_t groups = 0;
  const rd_kafka_ConsumerGroupDescription_t* found = *rd_kafka_DescribeConsumerGroups_result_groups(
      rd_kafka_event_DescribeConsumerGroups_result(event.get()), &groups);
  if (rd_kafka_ConsumerGroupDescription_state(found) != RD_KAFKA_CONSUMER_GROUP_STATE_STABLE)
    return {};
  std::vector<int> counts;
  for (std::size_t at = 0; at < rd_kafka_ConsumerGroupDescription_member_count(found); ++at) {
    const rd_kafka_topic_partition_list_t* partitions = rd_kafka_MemberAssignment_partitions(
        rd_kafka_MemberDescription_assignment(rd_kafka_ConsumerGroupDescription_member(found, at)));
    counts.push_back(partitions == nullptr ? 0 : partitions->cnt);
  }
  std::ranges::sort(counts);
  return counts;
}

}  // namespace headrace::test
