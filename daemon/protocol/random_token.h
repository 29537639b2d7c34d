#pragma once

#include <string>

namespace headrace::daemon {

// 256 bits, in hexadecimal.
std::string random_token();

}  // namespace headrace::daemon
