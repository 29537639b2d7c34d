#pragma once

#include <map>
#include <string>

#include "runtime/settings/settings.h"

namespace headrace::kafka {

using Properties = std::map<std::string, std::string>;

// How to reach a cluster.
struct Connection {
  std::string brokers;  // Sorted, so that two lists of the same brokers are equal.
  Properties properties;

  friend bool operator==(const Connection&, const Connection&) = default;
};

// The `brokers` setting, and later `properties`, which comes last in a form.
void read_brokers(Settings& settings, Connection& connection);
void read_properties(Settings& settings, Connection& connection);

bool is_topic_name(std::string_view name);
constexpr const char* kTopicNameRule =
    "a topic's name has up to 249 ASCII letters, digits, '.', '_' and '-'";

}  // namespace headrace::kafka
