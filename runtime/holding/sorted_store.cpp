#include "runtime/holding/sorted_store.h"

#include <algorithm>

#include "runtime/stage/holder.h"

namespace headrace {
namespace {

// So many files of one level become one of the next, which bounds descriptors and buffers.
constexpr std::size_t kFilesPerMerge = 32;
constexpr std::size_t kLargestRun = std::size_t{1} << 30;

// The runs that have entries left, as a heap with the first key on top.
class Fronts {
 public:
  void add(SortedRun& run) {
    if (run.front() != nullptr) heap_.push_back({&run, heap_.size()});
  }
  void start() { std::ranges::sort(heap_, comes_before); }

  const Entry* front() const { return heap_.empty() ? nullptr : heap_[0].run->front(); }

  void pop() {
    heap_[0].run->pop();
    if (heap_[0].run->front() == nullptr) {
      heap_[0] = heap_.back();
      heap_.pop_back();
    }
    // One pass down, where `pop_heap` and `push_heap` would take two.
    for (std::size_t at = 0, child = 1; child < heap_.size(); at = child, child = 2 * at + 1) {
      if (child + 1 < heap_.size() && comes_before(heap_[child + 1], heap_[child])) ++child;
      if (comes_before(heap_[at], heap_[child])) break;
      std::swap(heap_[at], heap_[child]);
    }
  }

 private:
  struct Item {
    SortedRun* run;
    std::size_t age;
  };

  static bool comes_before(const Item& a, const Item& b) {
    const int order = a.run->front()->key.compare(b.run->front()->key);
    return order != 0 ? order < 0 : a.age < b.age;
  }

  std::vector<Item> heap_;
};

}  // namespace

// One run fills while another is spilled, and the rest of the memory is for reading files back.
SortedStore::SortedStore(const Environment& environment, std::size_t memory, Combine combine,
                         const Json& saved)
    : system_(*environment.files),
      folder_(environment.state_folder / Holder::kFolder),
      may_spill_(!environment.preview),
      run_bytes_(std::min(memory / 3, kLargestRun)),
      combine_(std::move(combine)) {
  for (const Json& position : saved)
    in_files_.push_back(std::make_unique<FileRun>(folder_, position));
  start_run();
}

void SortedStore::start_run() {
  filling_ = spare_ ? std::move(spare_) : std::make_unique<MemoryRun>(run_bytes_);
}

void SortedStore::wait() {
  if (spilling_.valid()) spilling_.get();
}

void SortedStore::add(const Entry& entry) {
  filling_->add(entry);
  if (sealed_bytes_ + filling_->bytes() < run_bytes_ || !may_spill_) return;
  wait();
  in_memory_.push_back(std::move(filling_));
  start_run();
  sealed_bytes_ = 0;
  spilling_ = std::async(std::launch::async, [this] {
    in_memory_.back()->sort();
    spill();
  });
}

void SortedStore::seal() {
  // Sorted first, since a spill may still be under way on another core.
  if (!filling_->is_empty()) filling_->sort();
  wait();
  if (filling_->is_empty()) return;
  sealed_bytes_ += filling_->bytes();
  in_memory_.push_back(std::move(filling_));
  start_run();
}

void SortedStore::spill() {
  merge_into_file(in_files_.size(), 0);
  while (in_files_.size() >= kFilesPerMerge) {
    const std::size_t first = in_files_.size() - kFilesPerMerge;
    const int level = in_files_.back()->level();
    if (in_files_[first]->level() != level) break;
    merge_into_file(first, level + 1);
  }
}

void SortedStore::merge_into_file(std::size_t first_file, int level) {
  FileRun::Writer writer(system_, folder_);
  merge(
      first_file, [](std::string_view /*key*/) { return true; },
      [&](const Entry& entry) { writer.add(entry); });
  in_files_.push_back(writer.finish(level));
}

void SortedStore::merge(std::size_t first_file,
                        absl::FunctionRef<bool(std::string_view key)> is_wanted,
                        absl::FunctionRef<void(const Entry&)> take) {
  Fronts fronts;
  for (const auto& run : std::span(in_files_).subspan(first_file)) fronts.add(*run);
  for (const auto& run : in_memory_) fronts.add(*run);
  fronts.start();
  std::string key;
  std::string payload;
  while (fronts.front() != nullptr && is_wanted(fronts.front()->key)) {
    if (!combine_) {
      take(*fronts.front());
      fronts.pop();
      continue;
    }
    key = fronts.front()->key;
    payload = fronts.front()->payload;
    for (fronts.pop(); fronts.front() != nullptr && fronts.front()->key == key; fronts.pop())
      combine_(payload, fronts.front()->payload);
    take({key, {}, payload});
  }

  std::erase_if(in_files_, [&](const std::unique_ptr<FileRun>& run) {
    if (run->front() == nullptr) spent_.push_back(run->path());
    return run->front() == nullptr;
  });
  for (std::unique_ptr<MemoryRun>& run : in_memory_) {
    if (run->front() != nullptr) continue;
    spare_ = std::move(run);
    spare_->clear();
  }
  std::erase(in_memory_, nullptr);
}

std::optional<std::string_view> SortedStore::first_key() {
  wait();
  std::optional<std::string_view> first;
  const auto look_at = [&](const SortedRun& run) {
    if (!first || run.front()->key < *first) first = run.front()->key;
  };
  for (const auto& run : in_files_) look_at(*run);
  for (const auto& run : in_memory_) look_at(*run);
  return first;
}

void SortedStore::take_while(absl::FunctionRef<bool(std::string_view key)> is_wanted,
                             absl::FunctionRef<void(const Entry&)> take) {
  wait();
  merge(0, is_wanted, take);
  sealed_bytes_ = 0;
  for (const auto& run : in_memory_) sealed_bytes_ += run->bytes();
}

Json SortedStore::save() {
  seal();
  if (!in_memory_.empty()) spill();
  sealed_bytes_ = 0;
  Json positions = Json::array();
  bool has_new_file = false;
  for (const auto& run : in_files_) {
    has_new_file |= run->sync(system_);
    positions.push_back(run->position());
  }
  if (has_new_file) system_.sync_folder(folder_);
  return positions;
}

std::vector<std::filesystem::path> SortedStore::files() const {
  std::vector<std::filesystem::path> paths;
  paths.reserve(in_files_.size());
  for (const auto& run : in_files_) paths.push_back(run->path());
  return paths;
}

}  // namespace headrace
