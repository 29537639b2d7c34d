#pragma once

#include <chrono>
#include <mutex>
#include <optional>

#include "stages/kafka/group_source.h"

namespace headrace::kafka {

using Fetched = Owned<rd_kafka_message_t, rd_kafka_message_destroy>;

// One member of a consumer group. A rebalance waits until the caller accepts it, so that records
// under way can be settled first.
class Member {
 public:
  struct Rebalance {
    bool assigns;  // Or revokes.
    Offsets partitions;
  };

  Member(const GroupSource& source, const std::string& stage, const StopSignal* stop);
  Member(const Member&) = delete;
  Member& operator=(const Member&) = delete;
  ~Member();

  const Client& client() const { return client_; }
  Membership membership() const;
  void subscribe(const std::vector<std::string>& topics);
  // Moves the group's offsets back. False if the group has members, which forbids it.
  bool rewind(const Offsets& starts);

  Fetched poll(int timeout) { return Fetched(rd_kafka_consumer_poll(client_.get(), timeout)); }
  const std::optional<Rebalance>& rebalance() const { return rebalance_; }
  // Also serves without a group.
  void accept_assignment(const Offsets& starts);
  void accept_revocation();
  void seek(const Partition& partition, std::int64_t offset);
  void pause(const Partition& partition);
  void wake_fetchers(Offsets partitions);

  // On any thread. What cannot be committed now goes with the next call.
  void commit(const Offsets& delivered);

 private:
  void on_rebalance(ErrorCode kind, const rd_kafka_topic_partition_list_t& partitions);
  void change_assignment(bool assigns, const Offsets& partitions);
  void commit_for_the_last_time();
  void send_commit();

  std::optional<Rebalance> rebalance_;
  bool leaving_ = false;

  std::mutex mutex_;
  Offsets uncommitted_;
  std::chrono::steady_clock::time_point next_try_;

  Client client_;
};

}  // namespace headrace::kafka
