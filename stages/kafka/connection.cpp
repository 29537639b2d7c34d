#include "stages/kafka/connection.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <librdkafka/rdkafka.h>

#include <algorithm>
#include <array>
#include <set>

#include "expr/secrets.h"

namespace headrace::kafka {
namespace {

bool is_secret(std::string_view property) {
  constexpr std::array kMarks{"password", "secret", "key.pem", "oauthbearer.config", "jaas"};
  return std::ranges::any_of(kMarks, [&](const char* mark) { return property.contains(mark); });
}

// Those on which delivery depends.
const char* why_reserved(const std::string& property) {
  static const std::map<std::string, const char*> reasons{
      {"bootstrap.servers", "Use `brokers`."},
      {"metadata.broker.list", "Use `brokers`."},
      {"group.id", "Use `group`."},
      {"enable.auto.commit", "Offsets are committed once their records are delivered."},
      {"enable.partition.eof", "A finite run needs it."},
      {"transactional.id", "Each instance has one of its own."},
      {"delivery.report.only.error", "Every message is waited for."}};
  const auto found = reasons.find(property);
  return found == reasons.end() ? nullptr : found->second;
}

std::string fault_in(const std::string& property, const std::string& value) {
  // Setting this one loads a library, and validation runs no code of the pipeline's.
  if (property == "plugin.library.paths") return {};
  std::array<char, 512> fault{};
  rd_kafka_conf_t* conf = rd_kafka_conf_new();
  rd_kafka_conf_set(conf, property.c_str(), value.c_str(), fault.data(), fault.size());
  rd_kafka_conf_destroy(conf);
  return fault.data();
}

}  // namespace

void read_brokers(Settings& settings, Connection& connection) {
  std::set<std::string> brokers;
  for (const std::string& entry :
       settings.texts({.key = "brokers", .help = "Some of the cluster's brokers, as host:port."})) {
    for (const auto broker : absl::StrSplit(entry, absl::ByAnyChar(", "), absl::SkipEmpty()))
      brokers.emplace(broker);
  }
  connection.brokers = fmt::format("{}", fmt::join(brokers, ","));
  if (connection.brokers.contains('@')) {
    settings.problem("brokers", "a broker's address holds no user name or password",
                     "Set `sasl.username` and `sasl.password` in `properties`.");
  }
}

void read_properties(Settings& settings, Connection& connection) {
  for (auto& [property, value] : settings.named_texts(
           {.key = "properties",
            .help = "librdkafka's properties, such as `security.protocol`. Take a password from "
                    "`${env:get('NAME')}`.",
            .fallback = ""})) {
    if (is_secret(property)) remember_secret(value);
    if (const char* reason = why_reserved(property)) {
      settings.problem("properties", fmt::format("'{}' cannot be set here", property), reason);
    } else if (std::string fault = fault_in(property, value); !fault.empty()) {
      settings.problem("properties", std::move(fault));
    }
    connection.properties[property] = std::move(value);
  }
}

bool is_topic_name(std::string_view name) {
  constexpr std::size_t kLongest = 249;
  return !name.empty() && name.size() <= kLongest && name != "." && name != ".." &&
         std::ranges::all_of(name, [](char c) {
           return absl::ascii_isalnum(c) || c == '.' || c == '_' || c == '-';
         });
}

}  // namespace headrace::kafka
