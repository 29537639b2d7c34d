#pragma once

#include <span>
#include <string>

#include "runtime/cases/verdict.h"
#include "runtime/json.h"

namespace headrace::cases {

// Lines that say why a case did not pass, with control characters spelled out.
std::string explain(const Verdict& verdict);

// `file` is that of the cases.
Json report_json(const std::string& file, std::span<const Verdict> verdicts);
std::string report_junit(const std::string& file, std::span<const Verdict> verdicts);

}  // namespace headrace::cases
