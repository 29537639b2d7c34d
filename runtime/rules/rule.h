#pragma once

#include <string>

#include "runtime/settings/settings.h"

namespace headrace {

// Raises an alert: on matching records, on a change in their fields, or on a figure of the run.
struct Rule {
  enum class Kind : std::uint8_t { Data, Drift, Errors, Idle, Throughput };

  Rule(std::string name, Settings& settings);

  std::string name;
  Kind kind;
  std::string link;  // If empty: all errors, or the origin's output.
  std::size_t port = 0;
  std::size_t stage = 0;  // That the link starts from.
  Expression alert;
  std::size_t keep_samples = 0;

  Expression condition;
  Threshold threshold;
  std::uint64_t min_records = 0;
  double sampling = 1;  // The share of records that it looks at.

  std::chrono::milliseconds period{};
  std::optional<double> below;  // Records a second.
  std::optional<double> above;
};

}  // namespace headrace
