#pragma once

#include <string>
#include <string_view>

// Values that a pipeline took from the environment or a secret file. Safe on many threads.
namespace headrace {

// Stands in for anything that may not be shown.
constexpr std::string_view kHidden = "[hidden]";

void remember_secret(std::string_view secret);
bool has_secrets();
// `text`, with every remembered secret replaced by `kHidden`.
std::string hide_secrets(std::string text);

}  // namespace headrace
