#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "expr/expression.h"

namespace headrace::expr_test {

using Json = nlohmann::ordered_json;

// With `header`, a root map has a shape like that of a CSV row.
Value load(const Json& json, Memory& memory, bool header = false);
// Keys are sorted, and `2` differs from `2.0`.
std::string dump(const Json& json);
std::string dump(const Value& value);

// The result as JSON, or "failed: " and the message.
std::string evaluate(std::string_view source, Batch& batch, const Record& record,
                     const Scope& scope = {});
// `record` is JSON.
std::string evaluate(std::string_view source, std::string_view record = "{}",
                     const Scope& scope = {});

// "faulty text | message | hint", or "compiled".
std::string refusal(std::string_view source, const Scope& scope = {});

}  // namespace headrace::expr_test
