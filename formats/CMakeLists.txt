headrace_library(headrace_formats
  PUBLIC headrace_expr headrace_record
  PRIVATE EXPAT::EXPAT ICU::uc PkgConfig::hwy PkgConfig::isal PkgConfig::zstd simdjson::simdjson)
# Highway has these include themselves, once for each instruction set.
set_source_files_properties(byte_scan.cpp csv/csv_scan.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
