#pragma once

#include <string>

#include "runtime/json.h"
#include "runtime/pipeline/pipeline.h"

// What this program offers, derived from the declarations of its stages and functions.
namespace headrace {

// `stages`, `guards`, `pipeline` and `rule` with their settings, and `functions`.
Json catalogue_json();

std::vector<Setting> rule_settings();
// The `format` setting of those that read, and of those that write.
std::vector<Setting> format_settings();
// "reading" or "writing".
std::string format_name(const Setting& format);

std::string stage_markdown(const StageType& type);
// Those that it takes, if any.
std::string formats_markdown(const StageType& type);
// The text of docs/reference.md.
std::string reference_markdown();

Json to_json(const Diagnostic& problem);
// `valid` and `problems`.
Json validation_json(const Pipeline& pipeline);

}  // namespace headrace
