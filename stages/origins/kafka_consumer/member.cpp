#include "stages/origins/kafka_consumer/member.h"

#include <fmt/format.h>

#include "runtime/log.h"

namespace headrace::kafka {
namespace {

using namespace std::chrono_literals;

constexpr int kCommitTimeout = 3000;

Properties defaults_for(const GroupSource& source) {
  return {{"group.id", source.group},
          {"enable.auto.commit", "false"},
          {"enable.auto.offset.store", "false"},
          {"enable.partition.eof", "true"},
          // Where retention has overtaken the offset, this skips the least.
          {"auto.offset.reset", "earliest"},
          // Brokers send a log's bytes unchecked, and librdkafka by itself takes them on trust.
          {"check.crcs", "true"},
          {"session.timeout.ms", "10000"},
          {"heartbeat.interval.ms", "1000"},
          {"topic.metadata.refresh.interval.ms", "10000"},
          {"fetch.wait.max.ms", "100"},
          {"fetch.max.bytes", "8000000"},
          {"queued.max.messages.kbytes", "16000"}};
}

}  // namespace

Member::Member(const GroupSource& source, const std::string& stage, const StopSignal* stop)
    : client_(source.connection,
              {.type = RD_KAFKA_CONSUMER,
               .stage = stage,
               .stop = stop,
               .defaults = defaults_for(source),
               .on_rebalance = [this](ErrorCode kind, rd_kafka_topic_partition_list_t* list) {
                 on_rebalance(kind, *list);
               }}) {
  rd_kafka_poll_set_consumer(client_.get());
}

Member::~Member() {
  leaving_ = true;
  commit_for_the_last_time();
  if (rebalance_) change_assignment(rebalance_->assigns, rebalance_->partitions);
  rd_kafka_consumer_close(client_.get());
}

Membership Member::membership() const {
  return Owned<rd_kafka_consumer_group_metadata_t, rd_kafka_consumer_group_metadata_destroy>(
      rd_kafka_consumer_group_metadata(client_.get()));
}

void Member::subscribe(const std::vector<std::string>& topics) {
  Offsets wanted;
  for (const std::string& topic : topics) wanted[{topic, RD_KAFKA_PARTITION_UA}] = -1;
  const ErrorCode code = rd_kafka_subscribe(client_.get(), to_list(wanted).get());
  if (code != kNoError) client_.fail("subscribe", code);
}

bool Member::rewind(const Offsets& starts) {
  if (starts.empty()) return true;
  // An instance that was just killed is a member until its session ends.
  const std::chrono::milliseconds session(std::stoll(client_.property("session.timeout.ms")));
  ErrorCode code = kNoError;
  client_.keep_trying(session + 5s, [&](int timeout) {
    code = try_commit(client_, starts, timeout);
    return code == kNoError;
  });
  if (code == kNoError) return true;
  if (code == RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID) return false;
  client_.fail("rewind the group", code);
}

void Member::on_rebalance(ErrorCode kind, const rd_kafka_topic_partition_list_t& partitions) {
  Rebalance rebalance{kind == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS, from_list(partitions)};
  if (leaving_) {
    change_assignment(rebalance.assigns, rebalance.partitions);
  } else {
    rebalance_ = std::move(rebalance);
    rd_kafka_yield(client_.get());
  }
}

void Member::change_assignment(bool assigns, const Offsets& partitions) {
  const PartitionList list = to_list(partitions);
  rebalance_.reset();  // Only now, since `partitions` may be its own.
  const char* protocol = rd_kafka_rebalance_protocol(client_.get());
  if (protocol != nullptr && protocol == std::string_view("COOPERATIVE")) {
    const auto change = assigns ? rd_kafka_incremental_assign : rd_kafka_incremental_unassign;
    rd_kafka_error_destroy(change(client_.get(), list.get()));
  } else {
    rd_kafka_assign(client_.get(), assigns ? list.get() : nullptr);
  }
}

void Member::accept_assignment(const Offsets& starts) {
  change_assignment(true, starts);
  // A pause outlasts the assignment that it was made in.
  rd_kafka_resume_partitions(client_.get(), to_list(starts).get());
}

void Member::accept_revocation() {
  commit_for_the_last_time();
  if (rebalance_) change_assignment(false, rebalance_->partitions);
}

void Member::seek(const Partition& partition, std::int64_t offset) {
  const PartitionList list = to_list({{partition, offset}});
  const Owned<rd_kafka_error_t, rd_kafka_error_destroy> error(
      rd_kafka_seek_partitions(client_.get(), list.get(), -1));
  const ErrorCode code = error ? rd_kafka_error_code(error.get()) : list->elems[0].err;
  if (code != kNoError) client_.fail("seek in " + partition.name(), code);
}

void Member::pause(const Partition& partition) {
  rd_kafka_pause_partitions(client_.get(), to_list({{partition, -1}}).get());
}

// Once its queue has been full, librdkafka fetches nothing for up to a second, unless another
// request goes to the broker.
void Member::wake_fetchers(Offsets partitions) {
  if (partitions.empty()) return;
  for (auto& [partition, time] : partitions) time = RD_KAFKA_OFFSET_END;
  rd_kafka_offsets_for_times(client_.get(), to_list(partitions).get(), 20);
}

void Member::commit(const Offsets& delivered) {
  const std::lock_guard lock(mutex_);
  for (const auto& [partition, offset] : delivered) uncommitted_[partition] = offset;
  if (std::chrono::steady_clock::now() >= next_try_) send_commit();
}

// Later, these offsets could be behind those of the partitions' next owner.
void Member::commit_for_the_last_time() {
  const std::lock_guard lock(mutex_);
  send_commit();
  uncommitted_.clear();
}

void Member::send_commit() {
  // Lost partitions have another owner by now.
  if (uncommitted_.empty() || rd_kafka_assignment_lost(client_.get()) != 0) return;
  const ErrorCode code = try_commit(client_, uncommitted_, kCommitTimeout);
  if (code == kNoError) return uncommitted_.clear();
  next_try_ = std::chrono::steady_clock::now() + 5s;
  log(Level::Warning, client_.stage(),
      fmt::format("the group's offsets are behind, so another instance could repeat records: {}",
                  rd_kafka_err2str(code)));
}

}  // namespace headrace::kafka
