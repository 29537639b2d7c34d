#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/stage/stage.h"
#include "stages/destinations/kafka_producer/outbound.h"
#include "stages/destinations/kafka_producer/topics.h"

namespace headrace::kafka {

// Sends batches of messages, and finds those that the cluster will never accept.
class Sender {
 public:
  using Refuse = std::function<void(const Outbound::Entry&, std::string reason)>;

  Sender(const Connection& connection, const std::string& stage, const StopSignal* stop,
         Properties defaults = {});
  Sender(const Sender&) = delete;
  Sender& operator=(const Sender&) = delete;
  virtual ~Sender();

  // Throws unless the topic takes messages.
  void require(std::string_view topic);
  // Returns once each message is acknowledged or refused. With `one_topic`, a fault of the topic
  // is not the records', and fails the run.
  virtual void send(std::shared_ptr<const Outbound> outbound, bool one_topic, const Refuse& refuse);

 protected:
  // Messages that go out together.
  struct Addressed {
    const Outbound::Entry* entry;
    Topic* topic;
  };
  using Slice = std::vector<Addressed>;

  // Returns why some failed, having put those in `failed`.
  ErrorCode attempt(const Slice& slice, Slice& failed);
  virtual void before_attempt() {}
  virtual void accepted(Slice&& /*slice*/) {}
  // Some of `slice` failed. Returns those that are now unsent.
  virtual Slice after_failure(const Slice& /*slice*/, Slice failed) { return failed; }

  const Client& client() const { return client_; }
  void discard_queued();

 private:
  std::string foreseen_refusal(const Outbound::Entry& entry, const Topic& topic) const;
  void sift(Slice slice, bool one_topic, const Refuse& refuse);
  void flush();
  ErrorCode produce(const Addressed& message, ErrorCode& outcome);

  // Before the client, which may refer to them until it is gone.
  std::shared_ptr<const Outbound> in_flight_;
  std::vector<ErrorCode> outcomes_;
  std::size_t unreported_ = 0;
  Client client_;
  KnownTopics topics_;
  std::size_t batch_bytes_;
  bool compresses_;
};

}  // namespace headrace::kafka
