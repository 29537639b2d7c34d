#include "stages/kafka/client.h"

#include <fmt/format.h>
#include <syslog.h>

#include <algorithm>
#include <array>
#include <thread>

#include "runtime/log.h"
#include "runtime/stage/stage.h"

namespace headrace::kafka {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// How long a last checkpoint may wait for the cluster, once the run must stop.
constexpr auto kGrace = 4s;

bool needs_the_user(ErrorCode code) {
  constexpr std::array kCodes{RD_KAFKA_RESP_ERR__AUTHENTICATION,
                              RD_KAFKA_RESP_ERR__SSL,
                              RD_KAFKA_RESP_ERR__INVALID_ARG,
                              RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE,
                              RD_KAFKA_RESP_ERR__BAD_COMPRESSION,
                              RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED,
                              RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET,
                              RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED,
                              RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED,
                              RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED,
                              RD_KAFKA_RESP_ERR_TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
                              RD_KAFKA_RESP_ERR_INVALID_SESSION_TIMEOUT,
                              RD_KAFKA_RESP_ERR_INVALID_TRANSACTION_TIMEOUT,
                              RD_KAFKA_RESP_ERR_INCONSISTENT_GROUP_PROTOCOL,
                              RD_KAFKA_RESP_ERR_FENCED_INSTANCE_ID};
  return std::ranges::contains(kCodes, code);
}

// The broker's answer is the same as to a wrong password.
std::string scram_caveat(std::string_view mechanism) {
  constexpr int kFirstWithSoundNonce = 0x02060100;
  if (!mechanism.starts_with("SCRAM") || rd_kafka_version() >= kFirstWithSoundNonce) return {};
  return fmt::format(
      ". Kafka 4 refuses every SCRAM login from librdkafka before 2.6.1, and this is {}; use a "
      "newer one, or PLAIN over TLS",
      rd_kafka_version_str());
}

Client& client_of(void* opaque) { return *static_cast<Client*>(opaque); }

}  // namespace

Client::Client(const Connection& connection, Options options)
    : options_(std::move(options)), brokers_(connection.brokers) {
  Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> conf(rd_kafka_conf_new());
  configure(conf.get(), connection);
  std::array<char, 512> fault{};
  handle_.reset(rd_kafka_new(options_.type, conf.get(), fault.data(), fault.size()));
  if (!handle_) fail("start a client", RD_KAFKA_RESP_ERR__INVALID_ARG, fault.data());
  std::ignore = conf.release();
  connect();
}

Client::~Client() { connected_ = false; }

void Client::configure(rd_kafka_conf_t* conf, const Connection& connection) {
  const Properties common{
      {"bootstrap.servers", connection.brokers}, {"client.id", "headrace"},
      {"socket.nagle.disable", "true"},          {"socket.keepalive.enable", "true"},
      {"reconnect.backoff.max.ms", "2000"},      {"log.thread.name", "false"}};
  for (const Properties* layer :
       {&common, &std::as_const(options_.defaults), &connection.properties}) {
    for (const auto& [name, value] : *layer) {
      std::array<char, 512> fault{};
      if (rd_kafka_conf_set(conf, name.c_str(), value.c_str(), fault.data(), fault.size()) != 0)
        fail("start a client", RD_KAFKA_RESP_ERR__INVALID_ARG, fault.data());
    }
  }
  rd_kafka_conf_set_opaque(conf, this);
  rd_kafka_conf_set_log_cb(
      conf, [](const rd_kafka_t* handle, int level, const char* facility, const char* message) {
        // There is no handle while the properties are checked.
        if (handle != nullptr) client_of(rd_kafka_opaque(handle)).hear(level, facility, message);
      });
  rd_kafka_conf_set_error_cb(conf, [](rd_kafka_t*, int code, const char*, void* opaque) {
    const auto error = static_cast<ErrorCode>(code);
    if (needs_the_user(error)) client_of(opaque).refusal_ = error;
  });
  if (options_.on_rebalance) {
    rd_kafka_conf_set_rebalance_cb(
        conf, [](rd_kafka_t*, ErrorCode kind, rd_kafka_topic_partition_list_t* list, void* opaque) {
          client_of(opaque).options_.on_rebalance(kind, list);
        });
  }
  if (options_.on_delivery) {
    rd_kafka_conf_set_dr_msg_cb(conf,
                                [](rd_kafka_t*, const rd_kafka_message_t* sent, void* opaque) {
                                  client_of(opaque).options_.on_delivery(*sent);
                                });
  }
}

void Client::connect() {
  request("connect", kPatience, [&](int timeout) {
    const rd_kafka_metadata_t* metadata = nullptr;
    const ErrorCode code = rd_kafka_metadata(get(), 0, nullptr, &metadata, timeout);
    if (code == kNoError) rd_kafka_metadata_destroy(metadata);
    rd_kafka_poll(get(), 0);
    return code == kNoError || refusal_ == kNoError ? code : refusal_.load();
  });
  const std::lock_guard lock(mutex_);
  last_failure_.clear();
  connected_ = true;
}

void Client::hear(int level, std::string_view facility, std::string_view message) {
  if (facility == "FAIL" && level < LOG_DEBUG) {
    const std::lock_guard lock(mutex_);
    last_failure_ = message;
    // A failure to connect is reported once, by whoever asked.
    if (!connected_) return;
  }
  // Debug lines come only if the `debug` property asks for them.
  if (level <= LOG_WARNING || level == LOG_DEBUG)
    log(level == LOG_DEBUG ? Level::Info : Level::Warning, options_.stage, message);
}

std::string Client::property(const char* name) const {
  std::array<char, 128> value{};
  std::size_t size = value.size();
  rd_kafka_conf_get(rd_kafka_conf(get()), name, value.data(), &size);
  return value.data();
}

bool Client::keep_trying(std::chrono::milliseconds patience,
                         absl::FunctionRef<bool(int timeout)> attempt) const {
  const Clock::time_point start = Clock::now();
  for (int timeout = 500; !attempt(timeout); timeout = std::min(2 * timeout, 2000)) {
    const Clock::duration waited = Clock::now() - start;
    if (waited > kGrace && options_.stop != nullptr && options_.stop->requested()) {
      throw Interrupted(fmt::format(
          "Kafka at {} does not answer; the next run goes on from the last checkpoint", brokers_));
    }
    if (waited > patience) return false;
    std::this_thread::sleep_for(20ms);
  }
  return true;
}

void Client::request(std::string_view what, std::chrono::milliseconds patience,
                     absl::FunctionRef<ErrorCode(int timeout)> attempt) const {
  ErrorCode code = kNoError;
  keep_trying(patience, [&](int timeout) {
    code = attempt(timeout);
    return code == kNoError || needs_the_user(code);
  });
  if (code != kNoError) fail(what, code);
}

void Client::fail(std::string_view what, ErrorCode code, std::string_view detail) const {
  const std::lock_guard lock(mutex_);
  if (detail.empty() && !connected_) detail = last_failure_;
  const std::string message = fmt::format("Kafka at {}: cannot {}: {}", brokers_, what,
                                          detail.empty() ? rd_kafka_err2str(code) : detail);
  if (code == RD_KAFKA_RESP_ERR__AUTHENTICATION)
    throw std::runtime_error(message + scram_caveat(property("sasl.mechanisms")));
  if (needs_the_user(code)) throw std::runtime_error(message);
  throw Outage(message);
}

void Client::check_fatal() const {
  std::array<char, 512> detail{};
  const ErrorCode code = rd_kafka_fatal_error(get(), detail.data(), detail.size());
  if (code != kNoError) fail("go on", code, detail.data());
}

}  // namespace headrace::kafka
