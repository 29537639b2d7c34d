#include <xxhash.h>

#include <algorithm>

#include "record/scalar.h"
#include "runtime/stage/catalogue.h"
#include "runtime/stage/field_use.h"
#include "runtime/stage/record_changes.h"
#include "stages/processors/deduplicate/seen_keys.h"

namespace headrace {
namespace {

class Deduplicate final : public Processor {
 public:
  static constexpr StageInfo kInfo{
      .type = "deduplicate",
      .summary = "Passes the first record with each key, within a window that outlasts a restart.",
      .example = "fields: [/order_id]\nwindow: 24h"};

  explicit Deduplicate(Settings& settings) {
    paths_ = settings.fields(
        {.key = "fields",
         .help = "The key. A missing field rejects the record. If not given: the whole record.",
         .fallback = ""});
    if (std::ranges::any_of(paths_, &FieldPath::has_wildcards))
      settings.problem("fields", "a key has no wildcards");
    if (paths_.empty()) paths_.emplace_back();
    window_ = settings.duration(
        {.key = "window",
         .help = "A key is forgotten this long after it was first seen. If not given: never.",
         .fallback = ""});
    most_ = settings.integer(
        {.key = "window_records",
         .help = "Beyond this many keys, the oldest is forgotten. Each takes about 75 bytes.",
         .fallback = "1000000",
         .min = 1,
         .max = 100'000'000});
    const bool routes = settings.choice<bool>(
        {.key = "duplicates",
         .help = "They are dropped, or there are two outputs: `unique` and `duplicate`.",
         .fallback = "drop",
         .choices = {"drop", "route"}});
    if (routes) traits.outputs = {"unique", "duplicate"};
    traits.ordered = true;
    traits.fields = only_needs(paths_);
  }

  void open(const Opening& opening) override {
    is_replay_ = opening.environment.replay;
    seen_.load(opening.saved);
  }

  void process(Work& work) override {
    constexpr std::size_t kAhead = 8;
    const auto now = static_cast<std::uint32_t>(now_microseconds() / 1'000'000);
    const std::int64_t seconds = std::chrono::ceil<std::chrono::seconds>(window_).count();
    seen_.trim(most_, seconds > 0 ? std::max<std::int64_t>(now - seconds, 0) : 0);
    hash_keys(work, now);
    for (std::size_t at = 0; at < keyed_.size(); ++at) {
      if (at + kAhead < keyed_.size()) seen_.prefetch(keyed_[at + kAhead].second.hash);
      const auto& [record, entry] = keyed_[at];
      const std::optional<std::uint32_t> first = seen_.add(entry);
      seen_.trim(most_, 0);
      // A record that a later stage rejected is no duplicate of itself.
      if (!first || (is_replay_ && first == entry.source)) {
        work.emit(*record);
      } else if (traits.outputs.size() > 1) {
        work.emit(*record, 1);
      } else {
        work.drop();
      }
    }
  }

  void save(StateWriter& state) override { seen_.save(state); }

 private:
  void hash_keys(Work& work, std::uint32_t now) {
    const Batch& batch = work.batch();
    keyed_.clear();
    for (const Record& record : work.records()) {
      work.evaluation.start(record);
      key_.truncate(0);
      for (const FieldPath& path : paths_) {
        if (const Value* value = require_field(path, record, work.evaluation))
          append_key(*value, key_, work.memory().arena);
      }
      if (work.evaluation.failed()) {
        work.reject(record, "DEDUPLICATE", work.evaluation.error);
        continue;
      }
      const XXH128_hash_t hash = XXH3_128bits(key_.view().data(), key_.size());
      const std::string_view name = batch.name_of(record.source);
      const auto source = static_cast<std::uint32_t>(
          XXH3_64bits_withSeed(name.data(), name.size(), batch.offset_of(record.source)));
      keyed_.push_back({&record, {{hash.low64, hash.high64}, now, source}});
    }
  }

  std::vector<FieldPath> paths_;
  std::chrono::milliseconds window_;
  std::size_t most_;
  bool is_replay_ = false;
  SeenKeys seen_;
  Buffer key_;
  std::vector<std::pair<const Record*, SeenKeys::Entry>> keyed_;
};

const Registered<Deduplicate> kDeduplicate;

}  // namespace
}  // namespace headrace
