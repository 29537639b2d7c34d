#include "stages/destinations/kafka_producer/topics.h"

#include <fmt/format.h>

#include <span>

#include "record/scalar.h"

namespace headrace::kafka {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kTimeToAppear = 3s;
constexpr auto kTrustedFor = 5min;
constexpr auto kRefusedFor = 30s;

}  // namespace

Topic& KnownTopics::find(std::string_view name) {
  auto found = topics_.find(name);
  if (found == topics_.end()) {
    if (topics_.size() == kMost) {
      one_too_many_.refusal = fmt::format("a run writes to at most {} topics", kMost);
      return one_too_many_;
    }
    found = topics_.emplace(name, Topic()).first;
  }
  Topic& topic = found->second;
  if (Clock::now() >= topic.expires) {
    look_up(found->first, topic);
    if (topic.refusal.empty()) read_limits(found->first, topic);
    topic.expires = Clock::now() + (topic.refusal.empty() ? kTrustedFor : kRefusedFor);
  }
  return topic;
}

void KnownTopics::look_up(const std::string& name, Topic& topic) const {
  if (!topic.handle) topic.handle.reset(rd_kafka_topic_new(client_.get(), name.c_str(), nullptr));
  if (!topic.handle) client_.fail("write to " + name, rd_kafka_last_error());
  ErrorCode verdict = kNoError;
  std::optional<Clock::time_point> first_answer;
  client_.request("look up the topic " + name, 3 * Client::kPatience, [&](int timeout) {
    const rd_kafka_metadata_t* answer = nullptr;
    const ErrorCode code =
        rd_kafka_metadata(client_.get(), 0, topic.handle.get(), &answer, timeout);
    if (code != kNoError) return code;
    const Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> metadata(answer);
    verdict = metadata->topic_cnt > 0 ? metadata->topics[0].err : RD_KAFKA_RESP_ERR__PARTIAL;
    first_answer = first_answer.value_or(Clock::now());
    const bool is_final = verdict == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
                          verdict == RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION ||
                          (verdict == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART &&
                           Clock::now() - *first_answer > kTimeToAppear);
    return is_final ? kNoError : verdict;
  });
  topic.refusal = verdict == kNoError ? ""
                                      : fmt::format("cannot write to the topic '{}': {}", name,
                                                    rd_kafka_err2str(verdict));
}

// If the cluster will not tell, its refusals are found one by one.
void KnownTopics::read_limits(const std::string& name, Topic& topic) {
  if (Clock::now() < silent_until_) return;
  const Owned<rd_kafka_queue_t, rd_kafka_queue_destroy> queue(rd_kafka_queue_new(client_.get()));
  const Owned<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy> question(
      rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, name.c_str()));
  rd_kafka_ConfigResource_t* questions = question.get();
  rd_kafka_DescribeConfigs(client_.get(), &questions, 1, nullptr, queue.get());
  const Owned<rd_kafka_event_t, rd_kafka_event_destroy> answer(
      rd_kafka_queue_poll(queue.get(), 3000));
  // Else each of many topics would wait as long.
  if (!answer) silent_until_ = Clock::now() + kTrustedFor;
  if (!answer || rd_kafka_event_error(answer.get()) != kNoError) return;

  std::size_t count = 0;
  const auto** resources = rd_kafka_DescribeConfigs_result_resources(
      rd_kafka_event_DescribeConfigs_result(answer.get()), &count);
  if (count == 0) return;
  const auto** entries = rd_kafka_ConfigResource_configs(resources[0], &count);
  for (const rd_kafka_ConfigEntry_t* entry : std::span(entries, count)) {
    const std::string_view key = rd_kafka_ConfigEntry_name(entry);
    const char* value = rd_kafka_ConfigEntry_value(entry);
    if (value == nullptr) continue;
    if (key == "max.message.bytes") topic.max_bytes = parse_integer(value).value_or(-1);
    if (key == "cleanup.policy") topic.needs_key = std::string_view(value).contains("compact");
  }
}

}  // namespace headrace::kafka
