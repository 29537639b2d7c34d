headrace_library(headrace_runtime
  PUBLIC headrace_expr headrace_formats nlohmann_json::nlohmann_json PkgConfig::xxhash
  PRIVATE OpenSSL::Crypto PkgConfig::httplib simdjson::simdjson SQLite::SQLite3 yaml-cpp)
