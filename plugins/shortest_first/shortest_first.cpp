#include <fmt/format.h>

#include <atomic>
#include <optional>

#include "runtime/holding/packed_records.h"
#include "runtime/holding/sorted_store.h"
#include "runtime/stage/catalogue.h"
#include "runtime/stage/holder.h"

namespace headrace {
namespace {

// The store does the sorting, the spilling to disk, and what a checkpoint needs.
class ShortestFirst final : public Holder {
 public:
  static constexpr StageInfo kInfo{
      .type = "shortest_first",
      .summary = "Sorts the whole input by the number of bytes in a text field.",
      .example = "field: /text"};

  explicit ShortestFirst(Settings& settings)
      : field_(settings.field({.key = "field", .help = "The text.", .fallback = "/text"})),
        memory_(settings.size({.key = "memory",
                               .help = "What exceeds this goes to files in the state folder.",
                               .fallback = "128 MB",
                               .min = 64'000})) {
    traits.fields = {.needs = {field_}, .others = FieldUse::Others::Kept};
    traits.needs_end = true;
  }

  void open(const Opening& opening) override {
    store_.emplace(opening.environment, memory_, nullptr,
                   Json::parse(opening.saved.get(kHoldsKey).value_or("null")));
  }
  void close() override { store_.reset(); }

  void process(Work& work) override {
    const Batch& batch = work.batch();
    const std::string file = batch.source_name + " at byte";
    RecordPacker packer;
    for (const Record& record : work.records()) {
      const Value* text = field_.find(record.root);
      if (text == nullptr || !text->is_text()) {
        work.reject(record, "SHORTEST_FIRST", field_.text() + " is not text");
        continue;
      }
      // Keys compare as bytes.
      const std::string key = fmt::format("{:010}", text->as_text().size());
      Entry entry =
          packer.pack(record, batch.messages.empty() ? file : batch.name_of(record.source),
                      batch.offset_of(record.source));
      entry.key = key;
      store_->add(entry);
    }
  }

  void end_input(bool /*had_input*/) override {
    store_->seal();
    has_due_ = store_->first_key().has_value();
  }
  bool has_due() const override { return has_due_; }

  Released release(Buffer& block, std::size_t bytes) override {
    Released released;
    BlockWriter writer(block);
    store_->take_while([&](std::string_view /*key*/) { return block.size() < bytes; },
                       [&](const Entry& entry) {
                         writer.add({{}, entry.layout, entry.payload});
                         ++released.held;
                       });
    has_due_ = store_->first_key().has_value();
    return released;
  }

  void save(StateWriter& state) override {
    if (const Json runs = store_->save(); runs.empty()) {
      state.erase(kHoldsKey);
    } else {
      state.put(kHoldsKey, dump(runs));
    }
  }
  std::vector<std::filesystem::path> files() const override { return store_->files(); }
  std::vector<std::filesystem::path> take_spent_files() override {
    return store_->take_spent_files();
  }

 private:
  FieldPath field_;
  std::size_t memory_;
  std::optional<SortedStore> store_;
  std::atomic<bool> has_due_ = false;
};

const Registered<ShortestFirst> kRegistered;

}  // namespace
}  // namespace headrace
