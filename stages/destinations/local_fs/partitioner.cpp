#include "stages/destinations/local_fs/partitioner.h"

#include <fmt/format.h>

#include <algorithm>

#include "record/scalar.h"
#include "record/text.h"
#include "runtime/files/hive_names.h"
#include "runtime/stage/record_changes.h"

namespace headrace::local_fs {
namespace {

bool can_name_folder(const Value& value) { return !value.is_container() && is_finite(value); }

}  // namespace

std::vector<FieldPath> partition_setting(Settings& settings) {
  constexpr const char* kKey = "partition_by";
  std::vector<FieldPath> keys;
  std::set<std::string> names;
  for (FieldPath& key : settings.fields(
           {.key = kKey,
            .help = "Fields that become `name=value` folders, as in Hive, and leave the files.",
            .fallback = ""})) {
    if (key.depth() != 1 || key.name() == nullptr || key.name()->text().empty()) {
      settings.problem(kKey, fmt::format("'{}' is not one field at the top level", key.text()),
                       "Copy it to one with an `expression` stage.");
    } else if (!names.insert(text::fold(key.name()->text())).second) {
      settings.problem(kKey, fmt::format("{} is named twice", key.text()));
    } else {
      keys.push_back(std::move(key));
    }
  }
  return keys;
}

void Partitioner::append_folders(Evaluation& evaluation, std::string& folder) {
  const Value& root = evaluation.record->root;
  for (const FieldPath& key : keys_) {
    const Value* value = key.find(root);
    if (!root.is_map()) {
      evaluation.fail(fmt::format("the record is {}, and has no fields", type_name(root.type())));
      return;
    }
    if (value != nullptr && !can_name_folder(*value)) {
      evaluation.fail(fmt::format("{} is a list, a map or no finite number", key.text()));
      return;
    }
    if (value == nullptr) {
      refuse_unknown_column(key, *evaluation.record, evaluation);
      if (evaluation.failed()) return;
      absent_ = &key;
    }
    if (!folder.empty() && !folder.ends_with('/')) folder += '/';
    hive::append_escaped(key.name()->text(), folder);
    folder += '=';
    hive::append_escaped(value != nullptr ? spell(*value, memory_.arena) : "", folder);
  }
}

std::optional<std::string_view> Partitioner::signature(const Value& root) {
  signature_.clear();
  for (const FieldPath& key : keys_) {
    const Value* value = key.find(root);
    if (value == nullptr || !can_name_folder(*value)) return std::nullopt;
    const std::string_view text = spell(*value, memory_.arena);
    if (keys_.size() == 1) return text;
    signature_.append(text) += '\xFF';  // No text has this byte.
  }
  return signature_;
}

void Partitioner::plan_for(const Shape* shape) {
  shape_ = shape;
  key_slots_.clear();
  for (const FieldPath& key : keys_) {
    if (const int slot = shape->find(*key.name()); slot != Shape::kAbsent)
      key_slots_.push_back(slot);
  }
  std::ranges::sort(key_slots_);
  for (auto slot = key_slots_.rbegin(); slot != key_slots_.rend(); ++slot)
    shape = memory_.shapes.without(shape, *slot);
  rest_ = Value::map(shape, memory_);
}

Value Partitioner::without_keys(const Value& root) {
  if (keys_.empty()) return root;
  if (root.shape() != shape_) plan_for(root.shape());
  if (key_slots_.empty()) return root;
  const Value* const values = root.items().data();
  const Value* from = values;
  Value* to = rest_.own_items(memory_).data();
  for (const std::uint32_t slot : key_slots_) {
    to = std::copy(from, values + slot, to);
    from = values + slot + 1;
  }
  std::copy(from, values + root.items().size(), to);
  rest_.set_intact_fields(std::min(root.intact_fields(), key_slots_.front()));
  return rest_;
}

}  // namespace headrace::local_fs
