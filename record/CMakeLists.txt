headrace_library(headrace_record
  PUBLIC absl::strings absl::flat_hash_map absl::flat_hash_set absl::time
  PRIVATE PkgConfig::gmp FastFloat::fast_float ICU::uc)
