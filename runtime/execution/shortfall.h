#pragma once

#include <string>

#include "runtime/execution/summary.h"

namespace headrace {

// Why a run that reached its end does not count as a success, or nothing.
std::string shortfall_of(const Summary& summary);

}  // namespace headrace
