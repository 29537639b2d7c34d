#pragma once

#include <string>

#include "daemon/api/routes.h"

namespace headrace::daemon {

// Has a preview session make a case, and adds it to the file beside the session's pipeline.
std::string save_case(Call& call);

}  // namespace headrace::daemon
