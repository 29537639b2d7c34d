#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <set>
#include <string>

#include "runtime/stage/stage.h"

namespace headrace {

// What the stages of one run read and write, so that one which replaces files spares the others'.
class FileClaims {
 public:
  // Only while stages are being opened.
  static std::shared_ptr<FileClaims> of(const Environment& environment);

  // Throws if another stage writes a file at that path.
  void claim_name(const std::filesystem::path& path);
  // Inputs are noted only if the run replaces something. Any path or link to one is known.
  void add_input(const std::filesystem::path& path);
  bool is_input(const std::filesystem::path& path) const;

  std::set<std::string, std::less<>> writer_ids;
  std::set<std::filesystem::path> swapped_roots;  // Of the destinations that replace their output.

 private:
  std::set<std::filesystem::path> names_;
  std::set<std::pair<std::uint64_t, std::uint64_t>> inputs_;  // By device and inode.
};

}  // namespace headrace
