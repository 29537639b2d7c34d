#include "stages/destinations/kafka_producer/transactional_sender.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/json.h"

namespace headrace::kafka {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostKeptBytes = std::size_t{48} << 20;
constexpr auto kLongestOpen = 5s;  // Well within the transaction's timeout.

}  // namespace

TransactionalSender::TransactionalSender(const Connection& connection, const std::string& stage,
                                         const Environment& environment, GroupSource& source)
    : Sender(connection, stage, environment.stop,
             {{"transactional.id", fmt::format("{}-{}", source.group, environment.instance)},
              {"transaction.timeout.ms", "30000"}}),
      source_(source),
      stop_(environment.stop) {
  // This also ends whatever the instance's last run left open.
  call("start transactions",
       [&](int timeout) { return rd_kafka_init_transactions(client().get(), timeout); });
}

// Else readers of the topic would wait for the transaction to time out.
TransactionalSender::~TransactionalSender() {
  discard_queued();
  if (is_open_) rd_kafka_error_destroy(rd_kafka_abort_transaction(client().get(), 1000));
}

void TransactionalSender::call(std::string_view what,
                               absl::FunctionRef<rd_kafka_error_t*(int timeout)> step) const {
  Owned<rd_kafka_error_t, rd_kafka_error_destroy> error;
  client().keep_trying(6 * Client::kPatience, [&](int timeout) {
    error.reset(step(timeout));
    return !error || rd_kafka_error_is_retriable(error.get()) == 0;
  });
  if (error)
    client().fail(what, rd_kafka_error_code(error.get()), rd_kafka_error_string(error.get()));
}

void TransactionalSender::before_attempt() {
  if (is_open_) return;
  call("begin a transaction",
       [&](int /*timeout*/) { return rd_kafka_begin_transaction(client().get()); });
  is_open_ = true;
  due_at_ = std::min(due_at_.load(), Clock::now() + kLongestOpen);
}

void TransactionalSender::abort() {
  if (!is_open_) return;
  call("abort a transaction",
       [&](int timeout) { return rd_kafka_abort_transaction(client().get(), timeout); });
  is_open_ = false;
}

void TransactionalSender::accepted(Slice&& slice) { sent_.push_back(std::move(slice)); }

Sender::Slice TransactionalSender::after_failure(const Slice& slice, Slice /*failed*/) {
  abort();
  must_resend_ = true;
  return slice;
}

void TransactionalSender::send(std::shared_ptr<const Outbound> outbound, bool one_topic,
                               const Refuse& refuse) {
  if (outbound->entries.empty()) return;
  kept_bytes_ += outbound->arena.bytes_held() + outbound->entries.size() * sizeof(Outbound::Entry);
  kept_.push_back(outbound);
  Sender::send(std::move(outbound), one_topic, refuse);
}

std::string TransactionalSender::prepare() {
  if (std::exchange(must_resend_, false)) {
    abort();
    for (const Slice& slice : sent_) {
      Slice failed;
      if (const ErrorCode code = attempt(slice, failed); code != kNoError)
        client().fail("write", code);
    }
  }
  const GroupSource::Progress progress = std::exchange(source_.to_commit, {});
  if (!is_open_ && progress.offsets.empty()) return {};
  Json receipt = Json::array();
  if (!progress.offsets.empty()) {
    before_attempt();
    // The group refuses this if the partitions have gone to another member since they were read.
    call("add the offsets to the transaction", [&](int timeout) {
      return rd_kafka_send_offsets_to_transaction(client().get(), to_list(progress.offsets).get(),
                                                  progress.membership.get(), timeout);
    });
  }
  for (const auto& [partition, offset] : progress.offsets)
    receipt.push_back(Json::array({partition.topic, partition.number, offset}));
  return dump(receipt);
}

void TransactionalSender::commit() {
  call("commit the transaction",
       [&](int timeout) { return rd_kafka_commit_transaction(client().get(), timeout); });
  is_open_ = false;
  sent_.clear();
  kept_.clear();
  kept_bytes_ = 0;
  due_at_ = Clock::time_point::max();
}

// If another instance has since done the same work, the answer is yes too, and no record is lost.
bool TransactionalSender::was_committed(const std::string& receipt) {
  Offsets offsets;
  for (const Json& entry : Json::parse(receipt)) offsets[{entry[0], entry[1]}] = entry[2];
  const Client reader(source_.connection,
                      {.type = RD_KAFKA_CONSUMER,
                       .stage = client().stage(),
                       .stop = stop_,
                       .defaults = {{"group.id", source_.group}, {"enable.auto.commit", "false"}}});
  const Offsets committed = committed_offsets(reader, offsets);
  return !offsets.empty() && std::ranges::all_of(offsets, [&](const auto& entry) {
    return committed.at(entry.first) >= entry.second;
  });
}

bool TransactionalSender::is_due() const {
  return kept_bytes_ > kMostKeptBytes || Clock::now() > due_at_.load();
}

}  // namespace headrace::kafka
