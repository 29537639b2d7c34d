headrace_library(headrace_database
  PUBLIC headrace_runtime
  PRIVATE ODBC::ODBC PostgreSQL::PostgreSQL SQLite::SQLite3)
