#pragma once

#include <chrono>
#include <limits>
#include <map>
#include <string>

#include "stages/kafka/client.h"

namespace headrace::kafka {

// What a topic takes. A refusal by the broker costs a whole batch, or a whole transaction, so
// those that can be foreseen are made here.
struct Topic {
  Owned<rd_kafka_topic_t, rd_kafka_topic_destroy> handle;
  std::string refusal;  // Why it takes nothing.
  std::size_t max_bytes = std::numeric_limits<std::size_t>::max();
  bool needs_key = false;
  std::chrono::steady_clock::time_point expires;
};

// The topics that a producer has written to.
class KnownTopics {
 public:
  static constexpr std::size_t kMost = 10'000;

  explicit KnownTopics(const Client& client) : client_(client) {}

  // A broker that makes topics on first use does so here.
  Topic& find(std::string_view name);

 private:
  void look_up(const std::string& name, Topic& topic) const;
  void read_limits(const std::string& name, Topic& topic);

  const Client& client_;
  std::map<std::string, Topic, std::less<>> topics_;
  Topic one_too_many_;
  std::chrono::steady_clock::time_point silent_until_;
};

}  // namespace headrace::kafka
