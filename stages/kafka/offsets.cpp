#include "stages/kafka/offsets.h"

namespace headrace::kafka {
namespace {

ErrorCode first_error(ErrorCode code, const rd_kafka_topic_partition_list_t& list) {
  for (const rd_kafka_topic_partition_t& entry : std::span(list.elems, list.cnt)) {
    if (code == kNoError) code = entry.err;
  }
  return code;
}

// For the calls that fill in a list.
Offsets ask(const Client& client, std::string_view what, std::chrono::milliseconds patience,
            const Offsets& question,
            ErrorCode (*call)(rd_kafka_t*, rd_kafka_topic_partition_list_t*, int)) {
  if (question.empty()) return {};
  PartitionList list;
  client.request(what, patience, [&](int timeout) {
    list = to_list(question);
    return first_error(call(client.get(), list.get(), timeout), *list);
  });
  return from_list(*list);
}

}  // namespace

PartitionList to_list(const Offsets& offsets) {
  PartitionList list(rd_kafka_topic_partition_list_new(static_cast<int>(offsets.size())));
  for (const auto& [partition, offset] : offsets) {
    rd_kafka_topic_partition_list_add(list.get(), partition.topic.c_str(), partition.number)
        ->offset = offset;
  }
  return list;
}

Offsets from_list(const rd_kafka_topic_partition_list_t& list) {
  Offsets offsets;
  for (const rd_kafka_topic_partition_t& entry : std::span(list.elems, list.cnt))
    offsets[{entry.topic, entry.partition}] = entry.offset;
  return offsets;
}

std::optional<Topics> try_list_topics(const Client& client, int timeout) {
  const rd_kafka_metadata_t* answer = nullptr;
  if (rd_kafka_metadata(client.get(), 1, nullptr, &answer, timeout) != kNoError) return {};
  const Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> metadata(answer);
  Topics topics;
  for (const rd_kafka_metadata_topic_t& topic : std::span(metadata->topics, metadata->topic_cnt))
    topics[topic.topic] = topic.partition_cnt;
  return topics;
}

Topics list_topics(const Client& client) {
  std::optional<Topics> topics;
  client.request("list the topics", Client::kPatience, [&](int timeout) {
    topics = try_list_topics(client, timeout);
    return topics ? kNoError : RD_KAFKA_RESP_ERR__TIMED_OUT;
  });
  return topics.value_or(Topics());
}

Offsets offsets_at(Edge edge, const Client& client, Offsets partitions) {
  // As times, these two stand for the edges.
  for (auto& [partition, time] : partitions)
    time = edge == Edge::Start ? RD_KAFKA_OFFSET_BEGINNING : RD_KAFKA_OFFSET_END;
  return ask(client, "find the partitions' offsets", 3 * Client::kPatience, partitions,
             rd_kafka_offsets_for_times);
}

Offsets committed_offsets(const Client& client, const Offsets& partitions) {
  // A killed instance's transaction may have to time out first.
  return ask(client, "read the group's offsets", 9 * Client::kPatience, partitions,
             rd_kafka_committed);
}

ErrorCode try_commit(const Client& client, const Offsets& offsets, int timeout) {
  // The plain call has no timeout.
  const Owned<rd_kafka_queue_t, rd_kafka_queue_destroy> queue(rd_kafka_queue_new(client.get()));
  const ErrorCode code =
      rd_kafka_commit_queue(client.get(), to_list(offsets).get(), queue.get(), nullptr, nullptr);
  if (code != kNoError) return code;
  const Owned<rd_kafka_event_t, rd_kafka_event_destroy> answer(
      rd_kafka_queue_poll(queue.get(), timeout));
  if (!answer) return RD_KAFKA_RESP_ERR__TIMED_OUT;
  const auto* list = rd_kafka_event_topic_partition_list(answer.get());
  const ErrorCode outcome = rd_kafka_event_error(answer.get());
  return list != nullptr ? first_error(outcome, *list) : outcome;
}

}  // namespace headrace::kafka
