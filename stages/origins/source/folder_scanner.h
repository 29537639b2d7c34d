#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "runtime/stage/stage.h"
#include "stages/origins/source/file_status.h"

namespace headrace::source {

// Finds the files to read, and in follow mode hears of changes to them.
class FolderScanner {
 public:
  std::filesystem::path root;
  std::string pattern;
  bool subfolders = false;
  std::set<std::filesystem::path> excluded;

  enum class Verdict : std::uint8_t {
    Take,       // With all below it.
    Skip,       // Likewise.
    Undecided,  // Its files are left, and each of its folders is asked about.
  };
  // Given a folder's path from the root. Without it, all are taken.
  std::function<Verdict(const std::string& folder)> judge;

  bool matches(const std::string& name) const;
  // Throws if the root cannot be read.
  void check_root() const;
  // Throws if the pipeline writes files that it would read.
  void exclude_own_output(const std::vector<OutputFolder>& outputs);
  // From now on, scans also watch the folders that they visit.
  void start_watching();

  std::vector<FoundFile> scan_all();
  // When to scan again, after a scan that began at `start`.
  static std::chrono::steady_clock::time_point next_scan(
      std::chrono::steady_clock::time_point start);
  // Of the last full scan.
  std::uint64_t ignored() const { return ignored_; }
  // Likewise: a file in a folder that `judge` could not decide on, if there was one.
  const std::filesystem::path& undecided() const { return undecided_; }

  // Adds the files that changed since the last call. False if only a full scan can tell.
  bool take_changes(std::set<std::string>& paths);
  void wait(std::chrono::milliseconds longest, const StopSignal* stop) const;

 private:
  void scan(const std::filesystem::path& folder, Verdict verdict, std::vector<FoundFile>& files);

  Descriptor notifier_;
  std::map<int, std::filesystem::path> watched_;
  std::uint64_t ignored_ = 0;
  std::filesystem::path undecided_;
};

}  // namespace headrace::source
