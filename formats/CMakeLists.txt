headrace_library(headrace_formats
  PUBLIC headrace_record
  PRIVATE ICU::uc PkgConfig::hwy PkgConfig::isal PkgConfig::zstd simdjson::simdjson)
