#include <fmt/format.h>

#include "runtime/holding/packed_records.h"
#include "runtime/stage/catalogue.h"
#include "stages/processors/summaries/order_key.h"
#include "stages/processors/summaries/sorting_holder.h"

namespace headrace {
namespace {

class Sort final : public SortingHolder {
 public:
  static constexpr StageInfo kInfo{
      .type = "sort",
      .summary = "Sorts the whole input, or each window. Equal records keep their order.",
      .example = "by:\n  - {field: /total, descending: true}\n  - {field: /name}"};

  explicit Sort(Settings& settings) {
    std::string signature;
    settings.groups(
        {.key = "by", .help = "The fields to sort by. Null and empty text come last."},
        [&](Settings& by) {
          Key& key = keys_.emplace_back();
          key.path = by.field({.key = "field", .help = "Numeric text sorts as a number."});
          key.ordering.descending =
              by.flag({.key = "descending", .help = "The largest first.", .fallback = "false"});
          key.ordering.as_text = by.flag({.key = "as_text",
                                          .help = "Numbers sort as text too, so 10 is before 9.",
                                          .fallback = "false"});
          if (key.path.has_wildcards()) by.problem("field", "a key has no wildcards");
          traits.fields.needs.push_back(key.path);
          signature += fmt::format("{} {} {};", key.path.text(), key.ordering.descending,
                                   key.ordering.as_text);
        });
    if (settings.sound() && keys_.empty()) settings.problem("by", "give a field to sort by");
    traits.fields.others = FieldUse::Others::Kept;
    read_common_settings(settings, signature);
  }

  void process(Work& work) override {
    const Batch& batch = work.batch();
    // A held record keeps its offset, which costs nothing to find, and not its line.
    const std::string file = batch.source_name + " at byte";
    RecordPacker packer;
    windows_->tick();
    records_seen_ += work.records().size();
    for (const Record& record : work.records()) {
      const std::int64_t window = windows_->admit(record, work);
      if (window == Windows::kNever) continue;
      work.evaluation.start(record);
      start_key(window, key_);
      for (const Key& key : keys_) {
        append_sort_key(key.path, field_of(key.path, record, work.evaluation), key.ordering, key_,
                        work.evaluation);
      }
      if (work.evaluation.failed()) {
        work.reject(record, "SORT", work.evaluation.error);
        continue;
      }
      Entry entry =
          packer.pack(record, batch.messages.empty() ? file : batch.name_of(record.source),
                      batch.offset_of(record.source));
      entry.key = key_.view();
      store_->add(entry);
    }
  }

 private:
  struct Key {
    FieldPath path;
    Ordering ordering;
  };

  Released write_due(Buffer& block, std::size_t bytes) override {
    Released released;
    BlockWriter writer(block);
    store_->take_while([&](std::string_view key) { return block.size() < bytes && is_due(key); },
                       [&](const Entry& entry) {
                         writer.add({{}, entry.layout, entry.payload});
                         ++released.held;
                       });
    return released;
  }

  std::vector<Key> keys_;
  Buffer key_;
};

const Registered<Sort> kSort;

}  // namespace
}  // namespace headrace
