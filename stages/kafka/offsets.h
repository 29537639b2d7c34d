#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "stages/kafka/client.h"

// Partitions and their offsets, and what a cluster says about them.
namespace headrace::kafka {

struct Partition {
  std::string topic;
  std::int32_t number = 0;

  std::string name() const { return topic + '/' + std::to_string(number); }
  friend auto operator<=>(const Partition&, const Partition&) = default;
};

// Negative where there is none.
using Offsets = std::map<Partition, std::int64_t>;

using PartitionList = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;
PartitionList to_list(const Offsets& offsets);
Offsets from_list(const rd_kafka_topic_partition_list_t& list);

// Each topic's number of partitions. Nothing if the cluster does not answer in time.
using Topics = std::map<std::string, int>;
std::optional<Topics> try_list_topics(const Client& client, int timeout);
Topics list_topics(const Client& client);

enum class Edge : std::uint8_t { Start, End };
// The end is that of what is committed, unless `isolation.level` says otherwise.
Offsets offsets_at(Edge edge, const Client& client, Offsets partitions);
// Those of the client's group. It waits for any transaction that holds some.
Offsets committed_offsets(const Client& client, const Offsets& partitions);
ErrorCode try_commit(const Client& client, const Offsets& offsets, int timeout);

}  // namespace headrace::kafka
