#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace headrace::database {

enum class Driver : std::uint8_t { Sqlite, Postgres, Odbc };

// Where a database is, and how to log in.
struct Address {
  // Has every password hidden from now on. Throws `std::invalid_argument`, which quotes nothing.
  static Address parse(std::string_view url, std::string password);
  static Address of_sqlite(const std::string& path) {
    return {Driver::Sqlite, path, "", "sqlite:" + path};
  }

  Driver driver = Driver::Sqlite;
  std::string target;    // A path, a URL or a connection string. It may hold a password.
  std::string password;  // Takes the place of one in `target`.
  std::string name;      // Tells it from other databases, and holds no secret.
};

}  // namespace headrace::database
