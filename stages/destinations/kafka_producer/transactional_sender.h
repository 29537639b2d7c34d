#pragma once

#include <atomic>
#include <chrono>

#include "stages/destinations/kafka_producer/sender.h"
#include "stages/kafka/group_source.h"

namespace headrace::kafka {

// Commits its messages together with the offsets that they were made from.
//
// One refused message dooms a transaction, so it keeps all that it sent since the last commit, to
// send that again in a new one.
class TransactionalSender final : public Sender, public Transaction {
 public:
  TransactionalSender(const Connection& connection, const std::string& stage,
                      const Environment& environment, GroupSource& source);
  ~TransactionalSender() override;

  void send(std::shared_ptr<const Outbound> outbound, bool one_topic,
            const Refuse& refuse) override;

  std::string prepare() override;
  void commit() override;
  bool was_committed(const std::string& receipt) override;
  bool is_due() const override;

 private:
  using Clock = std::chrono::steady_clock;

  void before_attempt() override;
  void accepted(Slice&& slice) override;
  Slice after_failure(const Slice& slice, Slice failed) override;
  void abort();
  void call(std::string_view what, absl::FunctionRef<rd_kafka_error_t*(int timeout)> step) const;

  GroupSource& source_;
  const StopSignal* stop_;
  bool is_open_ = false;
  bool must_resend_ = false;
  std::vector<std::shared_ptr<const Outbound>> kept_;
  std::vector<Slice> sent_;
  std::atomic<std::size_t> kept_bytes_ = 0;
  std::atomic<Clock::time_point> due_at_ = Clock::time_point::max();
};

}  // namespace headrace::kafka
