#pragma once

#include <cstdint>
#include <string>

// Facts about this machine and process.
namespace headrace::expr {

std::string host_name();
// The user's number, if it has no name.
std::string user_name();
std::int64_t memory_mebibytes();

}  // namespace headrace::expr
