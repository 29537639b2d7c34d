#pragma once

#include <atomic>
#include <optional>
#include <set>

#include "runtime/holding/sorted_store.h"
#include "runtime/stage/holder.h"
#include "stages/processors/summaries/order_key.h"
#include "stages/processors/summaries/windows.h"

namespace headrace {

// A holder whose results come out by window, and within one in the order of their keys.
class SortingHolder : public Holder {
 public:
  void open(const Opening& opening) final;
  void close() final;
  void advance() final;
  void end_input(bool had_input) final;
  bool has_due() const final { return has_due_; }
  Released release(Buffer& block, std::size_t bytes) final;
  void save(StateWriter& state) final;
  std::vector<std::filesystem::path> files() const final { return store_->files(); }
  std::vector<std::filesystem::path> take_spent_files() final { return store_->take_spent_files(); }

 protected:
  // After the stage's own settings. `signature` changes with those that shape its entries.
  void read_common_settings(Settings& settings, const std::string& signature);

  // How the entries with one key become one, if they do.
  virtual SortedStore::Combine combiner() const { return {}; }
  // Adds to the store what the stage has so far kept to itself.
  virtual void flush() {}
  // There was input, and none of it is here at the end.
  virtual void end_with_nothing() {}
  virtual Released write_due(Buffer& block, std::size_t bytes) = 0;

  // Null for a field that the record lacks.
  const Value& field_of(const FieldPath& path, const Record& record, Evaluation& evaluation) {
    const Value* value = path.find(record.root);
    return value != nullptr ? *value : absent_field(path, record, evaluation);
  }
  void start_key(std::int64_t window, Buffer& key) const {
    key.truncate(0);
    if (windows_->are_set()) append_ordered(window, key);
  }
  bool is_due(std::string_view key) const;

  std::string name_;
  std::size_t memory_ = 0;
  std::optional<Windows> windows_;
  std::optional<SortedStore> store_;
  std::uint64_t records_seen_ = 0;
  // What earlier records have decided for later ones. It is saved with the state.
  struct Learned {
    std::set<std::size_t> numeric_columns;
    std::vector<std::string> first_names;
  } learned_;

 private:
  [[gnu::cold]] const Value& absent_field(const FieldPath& path, const Record& record,
                                          Evaluation& evaluation);
  void seal();
  void look_for_due();

  std::map<const FieldPath*, std::uint64_t> absences_;
  std::string signature_;
  std::int64_t due_before_ = 0;
  bool is_ending_ = false;
  std::atomic<bool> has_due_ = false;
  std::string last_saved_;
};

}  // namespace headrace
