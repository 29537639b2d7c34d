#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/settings/settings.h"

namespace headrace::local_fs {

// Declares and reads `partition_by`. Each field that it gives is a plain name at the top level.
std::vector<FieldPath> partition_setting(Settings& settings);

// Splits the records of one batch into the fields that name their folders, and the rest.
class Partitioner {
 public:
  Partitioner(std::span<const FieldPath> keys, Memory& memory) : keys_(keys), memory_(memory) {}

  bool has_keys() const { return !keys_.empty(); }
  // Adds `/name=value` for each key of the evaluation's record, or fails the evaluation.
  void append_folders(Evaluation& evaluation, std::string& folder);
  // Equal for records with the same folders, and much quicker to get. Nothing if a key is absent or
  // unfit. It is valid until the next call.
  std::optional<std::string_view> signature(const Value& root);
  // The record stays as it is, and the result is valid until the next call.
  Value without_keys(const Value& root);
  // A key that some record lacked, or null.
  const FieldPath* absent() const { return absent_; }

 private:
  void plan_for(const Shape* shape);

  std::span<const FieldPath> keys_;
  Memory& memory_;
  const FieldPath* absent_ = nullptr;
  std::string signature_;

  const Shape* shape_ = nullptr;
  std::vector<std::uint32_t> key_slots_;  // In that shape, ascending.
  Value rest_;
};

}  // namespace headrace::local_fs
