#include "stages/destinations/kafka_producer/sender.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace headrace::kafka {
namespace {

// More than the framing of a message, or of a batch.
constexpr std::size_t kFraming = 80;
// librdkafka's own limit, `message.timeout.ms`, ends the wait long before.
constexpr std::chrono::hours kLongestFlush{24};

bool is_about_message(ErrorCode code) {
  constexpr std::array kCodes{
      RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE, RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE,
      RD_KAFKA_RESP_ERR_INVALID_RECORD,     RD_KAFKA_RESP_ERR_INVALID_MSG,
      RD_KAFKA_RESP_ERR_INVALID_TIMESTAMP,  RD_KAFKA_RESP_ERR_POLICY_VIOLATION};
  return std::ranges::contains(kCodes, code);
}

bool is_about_topic(ErrorCode code) {
  return code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
         code == RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION;
}

Properties with_producer_defaults(Properties defaults) {
  defaults.insert({{"enable.idempotence", "true"},
                   {"acks", "all"},
                   // Messages come a batch at a time, and each batch is waited for.
                   {"linger.ms", "0"},
                   // As Java clients do, so that a key finds the same partition.
                   {"partitioner", "murmur2_random"},
                   // The topic's own limit decides.
                   {"message.max.bytes", "67000000"}});
  return defaults;
}

}  // namespace

Sender::Sender(const Connection& connection, const std::string& stage, const StopSignal* stop,
               Properties defaults)
    : client_(connection, {.type = RD_KAFKA_PRODUCER,
                           .stage = stage,
                           .stop = stop,
                           .defaults = with_producer_defaults(std::move(defaults)),
                           .on_delivery =
                               [this](const rd_kafka_message_t& message) {
                                 --unreported_;
                                 *static_cast<ErrorCode*>(message._private) = message.err;
                               }}),
      topics_(client_),
      batch_bytes_(std::stoull(client_.property("batch.size"))),
      compresses_(client_.property("compression.codec") != "none") {}

Sender::~Sender() { discard_queued(); }

void Sender::discard_queued() {
  rd_kafka_purge(client_.get(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
  rd_kafka_poll(client_.get(), 0);
}

void Sender::require(std::string_view topic) {
  const std::string& refusal = topics_.find(topic).refusal;
  if (!refusal.empty()) throw std::runtime_error(refusal);
}

std::string Sender::foreseen_refusal(const Outbound::Entry& entry, const Topic& topic) const {
  if (entry.size > topic.max_bytes && !compresses_) {
    return fmt::format(
        "the message has {} bytes, and the topic '{}' takes {} (`max.message.bytes`)", entry.size,
        entry.topic, topic.max_bytes);
  }
  if (topic.needs_key && !entry.key)
    return fmt::format("the topic '{}' is compacted, so a message needs a key", entry.topic);
  return topic.refusal;
}

void Sender::send(std::shared_ptr<const Outbound> outbound, bool one_topic, const Refuse& refuse) {
  in_flight_ = std::move(outbound);
  Slice slice;
  std::size_t bytes = kFraming;
  std::size_t most_bytes = std::numeric_limits<std::size_t>::max();
  Topic* topic = nullptr;
  std::string_view topic_name;
  for (const Outbound::Entry& entry : in_flight_->entries) {
    if (topic == nullptr || entry.topic != topic_name) {
      topic = &topics_.find(topic_name = entry.topic);
      if (one_topic) require(topic_name);
      // The limit holds for a whole batch, and librdkafka makes those without knowing it.
      if (topic->max_bytes < batch_bytes_) most_bytes = std::min(most_bytes, topic->max_bytes);
    }
    if (std::string reason = foreseen_refusal(entry, *topic); !reason.empty()) {
      refuse(entry, std::move(reason));
      continue;
    }
    const std::size_t size = entry.size + kFraming / 2 + 10 * entry.headers.size();
    if (bytes + size > most_bytes) {
      sift(std::exchange(slice, {}), one_topic, refuse);
      bytes = kFraming;
    }
    slice.push_back({&entry, topic});
    bytes += size;
  }
  sift(std::move(slice), one_topic, refuse);
  in_flight_.reset();
}

// A broker refuses a whole batch for one message, so what failed is halved until that one is alone.
void Sender::sift(Slice slice, bool one_topic, const Refuse& refuse) {
  std::erase_if(slice, [&](const Addressed& message) {
    if (!message.topic->refusal.empty()) refuse(*message.entry, message.topic->refusal);
    return !message.topic->refusal.empty();
  });
  if (slice.empty()) return;
  Slice failed;
  const ErrorCode code = attempt(slice, failed);
  if (code == kNoError) return accepted(std::move(slice));
  client_.check_fatal();
  const Addressed first = failed[0];
  const std::string what = fmt::format("write to the topic '{}'", first.entry->topic);
  if (!is_about_message(code) && (one_topic || !is_about_topic(code))) client_.fail(what, code);

  const Slice unsent = after_failure(slice, std::move(failed));
  if (slice.size() == 1) {
    std::string reason = fmt::format("cannot {}: {}", what, rd_kafka_err2str(code));
    if (is_about_topic(code)) first.topic->refusal = reason;
    return refuse(*first.entry, std::move(reason));
  }
  const auto middle = unsent.begin() + std::ssize(unsent) / 2;
  sift({unsent.begin(), middle}, one_topic, refuse);
  sift({middle, unsent.end()}, one_topic, refuse);
}

ErrorCode Sender::produce(const Addressed& message, ErrorCode& outcome) {
  const Outbound::Entry& entry = *message.entry;
  Owned<rd_kafka_headers_t, rd_kafka_headers_destroy> headers;
  if (!entry.headers.empty()) headers.reset(rd_kafka_headers_new(entry.headers.size()));
  for (const auto& [name, value] : entry.headers)
    rd_kafka_header_add(headers.get(), name.data(), std::ssize(name), value.data(),
                        std::ssize(value));
  const std::string_view key = entry.key.value_or(std::string_view());
  const ErrorCode code = rd_kafka_producev(
      client_.get(), RD_KAFKA_VTYPE_RKT, message.topic->handle.get(), RD_KAFKA_VTYPE_VALUE,
      entry.payload.data(), entry.payload.size(), RD_KAFKA_VTYPE_KEY, key.data(), key.size(),
      RD_KAFKA_VTYPE_OPAQUE, &outcome, RD_KAFKA_VTYPE_HEADERS, headers.get(), RD_KAFKA_VTYPE_END);
  if (code != kNoError) return code;
  std::ignore = headers.release();
  ++unreported_;
  return kNoError;
}

// Not `rd_kafka_flush`, during which librdkafka's threads spin.
void Sender::flush() {
  const auto all_reported = [&](int timeout) {
    // Errors about the connection count as events too, so this must end by the clock.
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(timeout);
    while (unreported_ > 0 && std::chrono::steady_clock::now() < end)
      rd_kafka_poll(client_.get(), 100);
    return unreported_ == 0;
  };
  if (!client_.keep_trying(kLongestFlush, all_reported))
    client_.fail("write", RD_KAFKA_RESP_ERR__TIMED_OUT);
}

ErrorCode Sender::attempt(const Slice& slice, Slice& failed) {
  before_attempt();
  outcomes_.assign(slice.size(), RD_KAFKA_RESP_ERR__MSG_TIMED_OUT);
  for (std::size_t at = 0; at < slice.size(); ++at) {
    ErrorCode code = produce(slice[at], outcomes_[at]);
    if (code == RD_KAFKA_RESP_ERR__QUEUE_FULL) {
      flush();
      code = produce(slice[at], outcomes_[at]);
    }
    if (code != kNoError) outcomes_[at] = code;
  }
  flush();

  // One failure can take others with it, so a refusal explains more than any other error.
  ErrorCode cause = kNoError;
  for (std::size_t at = 0; at < slice.size(); ++at) {
    const ErrorCode code = outcomes_[at];
    if (code == kNoError) continue;
    failed.push_back(slice[at]);
    if (cause == kNoError || is_about_message(code) || is_about_topic(code)) cause = code;
  }
  return cause;
}

}  // namespace headrace::kafka
