#pragma once

#include <memory>
#include <optional>
#include <string>

#include "database/connection.h"
#include "runtime/stage/stage.h"

// What the database stages share.
namespace headrace::database {

// Reads `url` and `password`.
Address address_setting(Settings& settings);
// Nothing if it is not given.
std::optional<TableName> table_setting(Settings& settings, Setting setting);

// After a request to stop, its waits go on for a few seconds, to let the last checkpoint through.
std::unique_ptr<Connection> connect_for_run(const Address& address, ConnectOptions::Intent intent,
                                            const Environment& environment);

// Calls `work`, and starts the message of any `Error` with "cannot ACTION in DATABASE".
template <typename Work>
auto explaining(std::string_view action, const Address& address, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw std::runtime_error("cannot " + std::string(action) + " in " + address.name + ": " +
                             error.what());
  }
}

}  // namespace headrace::database
