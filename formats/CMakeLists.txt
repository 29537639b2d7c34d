headrace_library(headrace_formats
  PUBLIC headrace_record
  PRIVATE PkgConfig::hwy simdjson::simdjson)
