headrace_library(headrace_expr
  PUBLIC headrace_record
  PRIVATE ICU::uc PkgConfig::pcre2 PkgConfig::re2)
