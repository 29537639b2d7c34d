#pragma once

#include <absl/functional/function_ref.h>

#include <functional>
#include <future>
#include <memory>
#include <vector>

#include "runtime/holding/file_run.h"
#include "runtime/holding/memory_run.h"
#include "runtime/stage/stage.h"

namespace headrace {

// Takes entries in any order, and gives them back in the order of their keys, equal ones as they
// came. What exceeds its memory, and all that it has at a checkpoint, goes to spill files.
class SortedStore {
 public:
  // Adds a later entry's payload to that of an earlier one with the same key, on any thread.
  using Combine = std::function<void(std::string& payload, std::string_view later)>;

  // `saved` is from `save`, or null. With `combine`, each key comes back once.
  SortedStore(const Environment& environment, std::size_t memory, Combine combine,
              const Json& saved);

  void add(const Entry& entry);
  // Until this, what was added is not among the first entries.
  void seal();
  std::optional<std::string_view> first_key();
  // Takes entries from the front for as long as they are wanted.
  void take_while(absl::FunctionRef<bool(std::string_view key)> is_wanted,
                  absl::FunctionRef<void(const Entry&)> take);

  // Makes all that it has durable. An empty array if that is nothing.
  Json save();
  std::vector<std::filesystem::path> files() const;
  // Those that the last `save` no longer names.
  std::vector<std::filesystem::path> take_spent_files() { return std::exchange(spent_, {}); }

 private:
  void wait();
  void spill();
  void merge_into_file(std::size_t first_file, int level);
  void merge(std::size_t first_file, absl::FunctionRef<bool(std::string_view key)> is_wanted,
             absl::FunctionRef<void(const Entry&)> take);
  void start_run();

  FileSystem& system_;
  std::filesystem::path folder_;
  bool may_spill_;
  std::size_t run_bytes_;
  Combine combine_;

  std::unique_ptr<MemoryRun> filling_;
  std::size_t sealed_bytes_ = 0;

  // While a spill is under way, these are its thread's. The runs are in the order of their age.
  std::vector<std::unique_ptr<FileRun>> in_files_;
  std::vector<std::unique_ptr<MemoryRun>> in_memory_;
  std::unique_ptr<MemoryRun> spare_;
  std::vector<std::filesystem::path> spent_;
  std::future<void> spilling_;  // Last, so that it is waited for before the rest goes.
};

}  // namespace headrace
