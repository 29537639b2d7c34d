#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <string>
#include <vector>

#include "stages/processors/summaries/accumulator.h"
#include "stages/processors/summaries/recent_groups.h"
#include "stages/processors/summaries/sorting_holder.h"

namespace headrace {

// Gives one record for each group, in the order of the keys. Groups grow in a hash table, and go
// to the store in parts. So does each value of a distinct count, under a key that starts with its
// group's and sorts right after it.
class Grouping : public SortingHolder {
 public:
  void process(Work& work) final;

 protected:
  struct Column {
    FieldPath path;
    Measure measure = Measure::Count;
    FieldPath of;  // The root stands for the record, which is never blank.
    bool as_text = false;
  };

  // `keys_setting` gave `keys`. With the root as the one key, the result is the record itself.
  void configure(Settings& settings, std::string_view keys_setting, std::vector<FieldPath> keys,
                 std::vector<Column> columns);

 private:
  struct Group {
    std::string_view key;     // In the store.
    std::string_view values;  // Those of the keys, packed.
    std::uint64_t records = 0;
  };
  // A part of a group, out of the store.
  struct Part {
    explicit Part(std::size_t columns) : accumulators(columns) {}

    Group group;
    std::vector<Accumulator> accumulators;
  };
  struct Input {
    const Value* value = nullptr;  // Null if it is blank.
    ExactNumber::Term term;
    Buffer order;
  };

  SortedStore::Combine combiner() const final;
  [[gnu::noinline]] void flush() final;
  void end_with_nothing() final;
  Released write_due(Buffer& block, std::size_t bytes) final;

  void add_name(const FieldPath& path, Settings& settings, std::string_view setting);
  bool read_inputs(const Record& record, Work& work);
  [[gnu::noinline]] void read_order(std::size_t column, Work& work);
  [[gnu::noinline]] std::size_t find_group(std::int64_t window, Arena& arena);
  [[gnu::noinline]] std::size_t add_group(std::int64_t window, Arena& arena);
  void append_record_order(const Value& root, Arena& arena);
  void accumulate(std::size_t group, Arena& arena);
  [[gnu::noinline]] void add_distinct(std::size_t group, std::size_t column, Arena& arena);
  void pack(const Group& group, std::span<const Accumulator> accumulators, Buffer& out) const;
  void add_packed(std::string_view payload, Part& part) const;
  Value result_of(const Part& part, Memory& memory) const;

  std::vector<FieldPath> keys_;
  std::vector<Column> columns_;
  std::vector<std::string> names_;  // Of the result's fields.

  // Of the record in hand.
  std::vector<const Value*> key_values_;
  std::vector<Input> inputs_;
  Buffer identity_;
  Buffer scratch_;

  Arena arena_;
  absl::flat_hash_map<absl::string_view, std::size_t> numbers_;  // Of the groups, by identity.
  RecentGroups recent_;
  std::vector<Group> groups_;
  std::vector<Accumulator> accumulators_;  // A row for each group.
  absl::flat_hash_set<std::string_view> distinct_;
  std::size_t bytes_ = 0;

  std::uint64_t results_ = 0;
};

}  // namespace headrace
