#pragma once

#include "cli/commands.h"
#include "daemon/client/client.h"

namespace headrace::cli {

daemon::Endpoint endpoint_of(const RemoteArguments& arguments);

// A row for each of these pipelines, and then their reasons and alerts.
std::string format_statuses(const Json& statuses);

}  // namespace headrace::cli
