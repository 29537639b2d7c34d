#include "stages/processors/summaries/grouping.h"

#include <fmt/format.h>

#include <algorithm>

#include "record/scalar.h"
#include "runtime/holding/packed_records.h"
#include "runtime/stage/name_order.h"
#include "runtime/stage/record_changes.h"
#include "stages/processors/summaries/order_key.h"

namespace headrace {
namespace {

constexpr std::size_t kBytesPerHashSlot = 48;

[[gnu::noinline]] void append_container_identity(const Value& container, Buffer& key, Arena& arena);

// Numbers are the same if their values are. Text is the same only as it is spelled.
void append_identity(const Value& value, Buffer& key, Arena& arena) {
  const Type type = value.type();
  if (type == Type::Text) [[likely]] {
    key.append(static_cast<char>(type));
    return pack_text(value.as_text(), key);
  }
  if (value.is_container()) return append_container_identity(value, key, arena);
  if (type != Type::Integer && type != Type::Double && type != Type::Decimal)
    return append_key(value, key, arena);
  key.append(static_cast<char>(Type::Integer));
  append_order_key(value, {}, key, arena);
}

void append_container_identity(const Value& container, Buffer& key, Arena& arena) {
  key.append(static_cast<char>(container.type()));
  pack_number(container.items().size(), key);
  for (const std::uint32_t slot : slots_by_name(container)) {
    if (container.is_map()) pack_text(container.shape()->name(slot), key);
    append_identity(container.items()[slot], key, arena);
  }
}

[[gnu::cold, gnu::noinline]] std::string not_a_number(const FieldPath& path, const Value& value) {
  if (!value.is_text())
    return fmt::format("{} cannot be added up, since it is {}", path.text(),
                       type_name(value.type()));
  return fmt::format(
      "{} is not a number, with any decimals after a point and up to {} digits: '{}'", path.text(),
      ExactNumber::kMostDigits, value.as_text());
}

}  // namespace

void Grouping::configure(Settings& settings, std::string_view keys_setting,
                         std::vector<FieldPath> keys, std::vector<Column> columns) {
  keys_ = std::move(keys);
  columns_ = std::move(columns);
  key_values_.resize(keys_.size());
  inputs_.resize(columns_.size());
  std::string signature;
  for (const FieldPath& key : keys_) signature += key.text() + ';';
  for (const Column& column : columns_)
    signature += fmt::format("{} {}{};", static_cast<int>(column.measure), column.of.text(),
                             column.as_text ? " as text" : "");
  read_common_settings(settings, signature);
  if (!settings.sound()) return;

  const bool gives_whole_records = keys_.size() == 1 && keys_[0].is_root();
  traits.fields.others = gives_whole_records ? FieldUse::Others::Kept : FieldUse::Others::Dropped;
  if (gives_whole_records) return;
  if (windows_->are_set()) {
    for (const char* name : {"/window_start", "/window_end"})
      add_name(FieldPath::parse(name), settings, "window");
  }
  const auto take = [&](const FieldPath& from) {
    if (from.is_root()) return;
    traits.fields.needs.push_back(from);
    traits.derives.push_back({traits.fields.adds.back(), {from}});
  };
  for (const FieldPath& key : keys_) {
    add_name(key, settings, keys_setting);
    take(key);
  }
  for (const Column& column : columns_) {
    add_name(column.path, settings, "fields");
    take(column.of);
  }
  traits.fields.reads = traits.fields.needs;
}

void Grouping::add_name(const FieldPath& path, Settings& settings, std::string_view setting) {
  const std::string name = path.name() != nullptr ? path.name()->text() : "";
  if (path.name() == nullptr || path.has_wildcards()) {
    settings.problem(setting,
                     fmt::format("{} must end in a name, and have no wildcards", path.text()));
  } else if (std::ranges::contains(names_, name)) {
    settings.problem(setting, fmt::format("two fields of the result would be named '{}'", name));
  }
  names_.push_back(name);
  traits.fields.adds.push_back(FieldPath().child(name));
}

// It is the whole of the ordered step, so all that it calls for each record is inlined.
[[gnu::flatten]] void Grouping::process(Work& work) {
  windows_->tick();
  records_seen_ += work.records().size();
  for (const Record& record : work.records()) {
    const std::int64_t window = windows_->admit(record, work);
    if (window == Windows::kNever) continue;
    if (!read_inputs(record, work)) {
      work.reject(record, "AGGREGATE", work.evaluation.error);
      continue;
    }
    Arena& arena = work.memory().arena;
    accumulate(recent_.group_of(window, key_values_, [&] { return find_group(window, arena); }),
               arena);
    // The store may take two thirds, and vectors that grow need room to move.
    if (bytes_ > memory_ / 6) flush();
  }
}

// All that can fail comes first, so that a rejected record counts in no measure.
bool Grouping::read_inputs(const Record& record, Work& work) {
  Evaluation& evaluation = work.evaluation;
  Arena& arena = work.memory().arena;
  evaluation.start(record);
  for (std::size_t at = 0; at < keys_.size(); ++at)
    key_values_[at] = &field_of(keys_[at], record, evaluation);
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    const Column& column = columns_[at];
    if (column.of.is_root()) {
      inputs_[at].value = &record.root;
      continue;
    }
    const Value& value = field_of(column.of, record, evaluation);
    inputs_[at].value = is_blank(value) ? nullptr : &value;
    if (is_blank(value)) continue;
    if (compares(column.measure)) read_order(at, work);
    if (sums(column.measure) && !ExactNumber::read(value, inputs_[at].term, arena)) [[unlikely]]
      evaluation.fail(not_a_number(column.of, value));
  }
  return !evaluation.failed();
}

// Among numbers, text such as 1,200 or N/A has no right place.
void Grouping::read_order(std::size_t column, Work& work) {
  Input& input = inputs_[column];
  input.order.truncate(0);
  append_sort_key(columns_[column].of, *input.value, {.as_text = columns_[column].as_text},
                  input.order, work.evaluation);
  if (is_number_key(input.order.view())) learned_.numeric_columns.insert(column);
  if (is_text_key(input.order.view()) && learned_.numeric_columns.contains(column)) {
    work.evaluation.fail(
        fmt::format("{} has held numbers, and '{}' is none; `as_text: true` compares all as text",
                    columns_[column].of.text(), input.value->as_text()));
  }
}

std::size_t Grouping::find_group(std::int64_t window, Arena& arena) {
  start_key(window, identity_);
  for (const Value* key : key_values_) append_identity(*key, identity_, arena);
  const auto known = numbers_.find(absl::string_view(identity_.view().data(), identity_.size()));
  return known != numbers_.end() ? known->second : add_group(window, arena);
}

// By the fields of the first record, so that equal records get one key in any order of fields.
void Grouping::append_record_order(const Value& root, Arena& arena) {
  std::vector<std::string>& names = learned_.first_names;
  if (names.empty()) names.assign(root.shape()->names().begin(), root.shape()->names().end());
  scratch_.append('\xFE');  // After any record that is no map.
  for (const std::string& name : names) {
    const int slot = root.shape()->find(std::string_view(name));
    const bool is_there = slot != Shape::kAbsent && root.shape()->name(slot) == name;
    append_order_key(is_there ? root.items()[slot] : Value(), {}, scratch_, arena);
  }
}

std::size_t Grouping::add_group(std::int64_t window, Arena& arena) {
  Group& group = groups_.emplace_back();
  start_key(window, scratch_);
  if (names_.empty() && key_values_[0]->is_map()) {
    append_record_order(*key_values_[0], arena);
  } else {
    for (const Value* value : key_values_) append_order_key(*value, {}, scratch_, arena);
  }
  scratch_.append(identity_.view());
  group.key = arena_.copy(scratch_.view());
  scratch_.truncate(0);
  for (const Value* value : key_values_) pack_value(*value, scratch_);
  group.values = arena_.copy(scratch_.view());
  numbers_.emplace(absl::string_view(group.key.end() - identity_.size(), identity_.size()),
                   groups_.size() - 1);
  accumulators_.resize(groups_.size() * columns_.size());
  bytes_ += group.key.size() + group.values.size() + sizeof group + kBytesPerHashSlot +
            columns_.size() * sizeof(Accumulator);
  return groups_.size() - 1;
}

void Grouping::accumulate(std::size_t group, Arena& arena) {
  ++groups_[group].records;
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    const Input& input = inputs_[at];
    if (input.value == nullptr) continue;
    Accumulator& accumulator = accumulators_[group * columns_.size() + at];
    switch (const Measure measure = columns_[at].measure) {
      case Measure::Count:
        accumulator.count();
        break;
      case Measure::Sum:
      case Measure::Mean:
        accumulator.add(input.term);
        break;
      case Measure::CountDistinct:
        add_distinct(group, at, arena);
        break;
      default:
        bytes_ += accumulator.offer(measure, *input.value, input.order.view(), scratch_);
    }
  }
}

void Grouping::add_distinct(std::size_t group, std::size_t column, Arena& arena) {
  scratch_.truncate(0);
  scratch_.append(groups_[group].key);
  pack_number(column, scratch_);
  append_identity(*inputs_[column].value, scratch_, arena);
  if (distinct_.contains(scratch_.view())) return;
  distinct_.insert(arena_.copy(scratch_.view()));
  bytes_ += scratch_.size() + kBytesPerHashSlot;
}

void Grouping::pack(const Group& group, std::span<const Accumulator> accumulators,
                    Buffer& out) const {
  out.truncate(0);
  pack_number(group.records, out);
  pack_text(group.values, out);
  for (std::size_t at = 0; at < columns_.size(); ++at)
    accumulators[at].pack(columns_[at].measure, out);
}

// The first part's values point into its payload.
void Grouping::add_packed(std::string_view payload, Part& part) const {
  Unpacker bytes(payload);
  const std::uint64_t records = bytes.number();
  const std::string_view values = bytes.text();
  if (part.group.records == 0) part.group.values = values;
  part.group.records += records;
  for (std::size_t at = 0; at < columns_.size(); ++at)
    part.accumulators[at].add_packed(columns_[at].measure, bytes);
}

SortedStore::Combine Grouping::combiner() const {
  return [this](std::string& payload, std::string_view later) {
    if (later.empty()) return;  // A value of a distinct count.
    Part part(columns_.size());
    add_packed(payload, part);
    add_packed(later, part);
    thread_local Buffer packed;
    pack(part.group, part.accumulators, packed);
    payload = packed.view();
  };
}

void Grouping::flush() {
  for (std::size_t at = 0; at < groups_.size(); ++at) {
    pack(groups_[at], std::span(accumulators_).subspan(at * columns_.size()), scratch_);
    store_->add({groups_[at].key, {}, scratch_.view()});
  }
  for (const std::string_view key : distinct_) store_->add({key, {}, {}});
  numbers_.clear();
  recent_.forget();
  groups_.clear();
  accumulators_.clear();
  distinct_.clear();
  arena_.reset();
  bytes_ = 0;
}

// As in SQL, a count of nothing is 0, and not nothing.
void Grouping::end_with_nothing() {
  if (!keys_.empty() || windows_->are_set()) return;
  identity_.truncate(0);
  add_group(0, arena_);
}

Value Grouping::result_of(const Part& part, Memory& memory) const {
  Unpacker bytes(part.group.values);
  if (names_.empty()) return unpack_value(bytes, memory);
  Value result = Value::map({}, memory);
  const auto add = [&](const Value& value) {
    result.add_field(names_[result.items().size()], value, memory);
  };
  if (windows_->are_set()) {
    add(Value::datetime(read_ordered(part.group.key)));
    add(Value::datetime(read_ordered(part.group.key) + windows_->size()));
  }
  for (std::size_t at = 0; at < keys_.size(); ++at) add(unpack_value(bytes, memory));
  for (std::size_t at = 0; at < columns_.size(); ++at)
    add(part.accumulators[at].result(columns_[at].measure, memory));
  return result;
}

Holder::Released Grouping::write_due(Buffer& block, std::size_t bytes) {
  Released released;
  BlockWriter writer(block);
  RecordPacker packer;
  Memory memory;
  std::optional<Part> part;
  const auto write_part = [&] {
    if (!part) return;
    writer.add(packer.pack({result_of(*part, memory)}, name_, ++results_));
    released.held += part->group.records;
    released.merged += std::max<std::uint64_t>(part->group.records, 1) - 1;
  };
  const auto is_in_part = [&](std::string_view key) {
    return part && key.starts_with(part->group.key);
  };
  store_->take_while(
      [&](std::string_view key) {
        return is_in_part(key) || (block.size() < bytes && is_due(key));
      },
      [&](const Entry& entry) {
        if (is_in_part(entry.key)) {
          const std::size_t column = Unpacker(entry.key.substr(part->group.key.size())).number();
          return part->accumulators.at(column).count();
        }
        write_part();
        part.emplace(columns_.size());
        part->group.key = memory.arena.copy(entry.key);
        add_packed(memory.arena.copy(entry.payload), *part);
      });
  write_part();
  return released;
}

}  // namespace headrace
