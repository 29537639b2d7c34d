headrace_library(headrace_daemon PUBLIC headrace_runtime PRIVATE PkgConfig::httplib)
