# An object library, because stages register themselves and a linker would drop them from an archive.
headrace_library(headrace_stages OBJECT PUBLIC headrace_runtime
  PRIVATE headrace_database OpenSSL::Crypto PkgConfig::httplib PkgConfig::rdkafka PkgConfig::xxhash)
