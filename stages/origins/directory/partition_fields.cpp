#include "stages/origins/directory/partition_fields.h"

#include "record/scalar.h"
#include "record/text.h"

namespace headrace::source {
namespace {

constexpr std::string_view kAttribute = "partition";

void set_in_each(std::span<Record> records, const FieldName& name, Value value, Memory& memory) {
  for (Record& record : records) {
    if (!record.root.is_map()) continue;
    // The folder wins, since it is what a filter goes by. Where they agree, the file knows the
    // type.
    const Value* own = record.root.field(name);
    const bool agrees = own != nullptr && !own->is_container() && is_finite(*own) &&
                        spell(*own, memory.arena) == spell(value, memory.arena);
    if (!agrees) record.root.set_field(name, value, memory);
  }
}

class PartitionDecoder final : public Decoder {
 public:
  PartitionDecoder(std::shared_ptr<const Decoder> inner, std::string folder)
      : inner_(std::move(inner)), folder_(std::move(folder)) {
    header_bytes = inner_->header_bytes;
    line_end = inner_->line_end;
  }

  Cut cut(std::string_view text, DecoderState state, Ending ending) const override {
    return inner_->cut(text, state, ending);
  }
  DecoderState decode(std::string_view text, DecoderState state, Batch& batch) const override {
    const std::size_t first = batch.records.size();
    state = inner_->decode(text, state, batch);
    add_fields(folder_of(batch), std::span(batch.records).subspan(first), batch.memory);
    return state;
  }
  void decode_again(const Batch& batch, std::uint32_t source, Batch& into) const override {
    inner_->decode_again(batch, source, into);
    add_fields(folder_of(batch), into.records, into.memory);
  }
  DecoderState state_of_a_piece() const override { return inner_->state_of_a_piece(); }
  std::string standalone(std::string_view piece) const override {
    return inner_->standalone(piece);
  }
  std::string standalone_of(const Batch& batch, std::uint32_t source) const override {
    return inner_->standalone_of(batch, source);
  }
  std::string_view unfinished(DecoderState state) const override {
    return inner_->unfinished(state);
  }

 private:
  std::string_view folder_of(const Batch& batch) const {
    for (const Attribute* entry = batch.attributes; entry != nullptr; entry = entry->next) {
      if (entry->name == kAttribute) return entry->value;
    }
    return folder_;
  }

  static void add_fields(std::string_view folder, std::span<Record> records, Memory& memory) {
    const Value fields = partition_values(hive::parse_path(folder), memory);
    for (std::size_t slot = 0; slot < fields.items().size(); ++slot) {
      set_in_each(records, FieldName(std::string(fields.shape()->name(slot))), fields.items()[slot],
                  memory);
    }
  }

  std::shared_ptr<const Decoder> inner_;
  std::string folder_;  // For a batch without attributes, as when masked values are looked up.
};

class PartitionReader final : public Reader {
 public:
  explicit PartitionReader(std::shared_ptr<const Reader> inner)
      : Reader(inner->max_record_bytes()), inner_(std::move(inner)) {
    charset = inner_->charset;
  }

  std::shared_ptr<const Decoder> open(std::string_view head, Ending ending) const override {
    return wrap(inner_->open(head, ending));
  }
  std::shared_ptr<const Decoder> resume(const std::string& context) const override {
    return wrap(inner_->resume(context));
  }
  std::string charset_of(std::string_view head) const override { return inner_->charset_of(head); }

 private:
  static std::shared_ptr<const Decoder> wrap(std::shared_ptr<const Decoder> decoder) {
    return decoder ? std::make_shared<PartitionDecoder>(std::move(decoder), "") : nullptr;
  }

  std::shared_ptr<const Reader> inner_;
};

}  // namespace

Value partition_values(std::span<const hive::Key> keys, Memory& memory) {
  Value fields = Value::map({}, memory);
  for (const auto& [name, value] : keys)
    fields.set_field(name, value ? Value::text(memory.arena.copy(*value)) : Value(), memory);
  return fields;
}

void add_partition_fields(const std::string& folder, Chunk& chunk) {
  if (hive::parse_path(folder).empty()) return;
  Batch& batch = chunk.batch;
  const std::string valid = text::make_valid(folder);
  batch.attributes = with_attribute(batch.attributes, kAttribute, valid, batch.memory.arena);
  if (chunk.decoder) chunk.decoder = std::make_shared<PartitionDecoder>(chunk.decoder, valid);
}

std::shared_ptr<const Reader> with_partition_fields(std::shared_ptr<const Reader> reader) {
  return std::make_shared<PartitionReader>(std::move(reader));
}

}  // namespace headrace::source
