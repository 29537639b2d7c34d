#pragma once

#include <memory>
#include <string>

#include "database/connection.h"

namespace headrace::database {

std::unique_ptr<Connection> connect_sqlite(const Address& address, const ConnectOptions& options);
std::unique_ptr<Connection> connect_postgres(const Address& address, const ConnectOptions& options);
std::unique_ptr<Connection> connect_odbc(const Address& address, const ConnectOptions& options);

// SQL after which no setting of a PostgreSQL server changes a value, or loses a commit.
std::string postgres_session_settings(ConnectOptions::Intent intent);
std::vector<std::string> postgres_referrers_of(const TableName& table, Connection& connection);

}  // namespace headrace::database
