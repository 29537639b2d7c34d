#pragma once

#include <absl/functional/function_ref.h>
#include <librdkafka/rdkafka.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <string>

#include "record/owned.h"
#include "runtime/stage/stop_signal.h"
#include "stages/kafka/connection.h"

namespace headrace::kafka {

using ErrorCode = rd_kafka_resp_err_t;
constexpr ErrorCode kNoError = RD_KAFKA_RESP_ERR_NO_ERROR;

// A connected librdkafka handle, whose log goes to ours.
class Client {
 public:
  static constexpr std::chrono::seconds kPatience{10};

  struct Options {
    rd_kafka_type_t type;
    std::string stage;
    const StopSignal* stop = nullptr;
    Properties defaults;  // The connection's own properties go over these.
    // Each is called while the handle is polled.
    std::function<void(ErrorCode, rd_kafka_topic_partition_list_t*)> on_rebalance;
    std::function<void(const rd_kafka_message_t&)> on_delivery;
  };

  // Throws `Outage` if no broker answers in time.
  Client(const Connection& connection, Options options);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  rd_kafka_t* get() const { return handle_.get(); }
  const std::string& stage() const { return options_.stage; }
  std::string property(const char* name) const;

  // Calls `attempt` with a timeout in milliseconds until it returns true, and is false if
  // `patience` runs out. Throws `Interrupted` if the run must stop, and this is taking long.
  bool keep_trying(std::chrono::milliseconds patience,
                   absl::FunctionRef<bool(int timeout)> attempt) const;
  // The same for a request, which is tried again after a passing fault. Throws if it fails.
  void request(std::string_view what, std::chrono::milliseconds patience,
               absl::FunctionRef<ErrorCode(int timeout)> attempt) const;
  // Throws an `Outage`, unless the error is one that the user must mend.
  [[noreturn]] void fail(std::string_view what, ErrorCode code, std::string_view detail = {}) const;
  void check_fatal() const;

 private:
  void configure(rd_kafka_conf_t* conf, const Connection& connection);
  void connect();
  void hear(int level, std::string_view facility, std::string_view message);

  Options options_;
  std::string brokers_;
  std::atomic<bool> connected_ = false;
  std::atomic<ErrorCode> refusal_ = kNoError;  // Of our credentials or theirs.
  mutable std::mutex mutex_;
  std::string last_failure_;
  Owned<rd_kafka_t, rd_kafka_destroy> handle_;
};

}  // namespace headrace::kafka
