headrace_library(headrace_daemon
  PUBLIC headrace_runtime
  PRIVATE headrace_importer PkgConfig::httplib)
headrace_embed(headrace_daemon query_page.css)
