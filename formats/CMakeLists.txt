headrace_library(headrace_formats
  PUBLIC headrace_expr headrace_record
  PRIVATE EXPAT::EXPAT ICU::uc PkgConfig::hwy PkgConfig::isal PkgConfig::zstd simdjson::simdjson)
