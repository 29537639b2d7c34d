#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "runtime/output/file_claims.h"
#include "stages/destinations/local_fs/rolling_files.h"

namespace headrace::local_fs {

// What a destination replaces.
struct Table {
  const std::string& stage;
  const RollingOptions& options;
  std::span<const FieldPath> partition_by;
  bool is_replaced_whole;  // Or else only in the folders that have a staged file.
};

// The files that must go when those staged in `files` are swapped in. Throws if the swap would
// destroy the run's input, or could not be done.
std::vector<std::filesystem::path> find_replaced_files(const Table& table, const OutputFiles& files,
                                                       const FileClaims& claims,
                                                       std::span<const OutputFolder> outputs);

// "a.csv" for "a.csv.gz".
std::string_view without_compression(std::string_view name);

}  // namespace headrace::local_fs
