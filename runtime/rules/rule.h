#pragma once

#include <string>

#include "runtime/settings/settings.h"

namespace headrace {

// Watches the records on a link, and raises an alert when enough of them match.
struct Rule {
  Rule(std::string name, Settings& settings);

  std::string name;
  std::string link;
  std::size_t port = 0;
  Expression condition;
  Threshold threshold;
  std::uint64_t min_records = 0;
  double sampling = 1;  // The share of records that it looks at.
  std::size_t keep_samples = 0;
  Expression alert;
};

}  // namespace headrace
