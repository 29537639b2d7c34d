#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include "formats/byte_scan.h"
#include "record/scalar.h"
#include "runtime/stage/catalogue.h"
#include "runtime/stage/format_settings.h"
#include "stages/processors/lookup/outcome.h"

namespace headrace {
namespace {

constexpr std::size_t kMaxFileBytes = 1'000'000'000;

class Lookup final : public Processor {
 public:
  static constexpr StageInfo kInfo{
      .type = "lookup",
      .summary = "Looks up a key in a map, or in a file that is read once at the start of a run.",
      .example = "key: ${record.payment_type}\nvalues: {CRD: card, CSH: cash}\ninto: /payment"};

  explicit Lookup(Settings& settings) {
    key_ = settings.expression(
        {.key = "key", .help = "What to look up, as text. Null finds nothing."});
    values_ =
        settings.named_texts({.key = "values", .help = "Each key and its text.", .fallback = ""});
    file_ = settings.folder({.key = "file",
                             .help = "Or else a file of rows, up to 1 GB.",
                             .fallback = "",
                             .kind = "text"});
    reader_ = reader_setting(settings, "csv");
    key_field_ = settings.field({.key = "key_field",
                                 .help = "With `file`: the column that holds the keys.",
                                 .fallback = ""});
    value_field_ = settings.field(
        {.key = "value_field",
         .help = "With `file`: the one column to take. If not given: all but the key.",
         .fallback = ""});
    outcome_.read(settings);
    takes_first_ = settings.choice<bool>(
        {.key = "on_many",
         .help = "A key with different rows rejects the record, or finds the first.",
         .fallback = "error",
         .choices = {"error", "first"}});
    only_checks_ = settings.flag({.key = "only_check",
                                  .help = "Adds nothing, so that `on_missing` alone decides.",
                                  .fallback = "false"});
    if (!settings.sound()) return;
    if (values_.empty() == file_.empty())
      settings.problem("values", "give either `values` or `file`");
    if (file_.empty() != key_field_.is_root())
      settings.problem("key_field", "`file` and `key_field` go together");
    if ((file_.empty() || !value_field_.is_root()) && outcome_.into().is_root() && !only_checks_)
      settings.problem("into", "a single value needs `into`, the field to put it in");
  }

  void check_connection() const override {
    if (!file_.empty()) read_file(file_, 1);
  }

  void open(const Opening& /*opening*/) override {
    for (const auto& [key, text] : values_) table_[key] = {Value::text(text)};
    try {
      if (!file_.empty()) load();
    } catch (const FormatError& error) {
      throw std::runtime_error(fmt::format("cannot read {}: {}", file_.native(), error.what()));
    }
  }

  void process(Work& work) override {
    Evaluation& evaluation = work.evaluation;
    for (Record& record : work.records()) {
      evaluation.start(record);
      const Value key = key_.evaluate(evaluation);
      if (key.is_container()) evaluation.fail("it is a list or map");
      if (evaluation.failed()) {
        work.reject(record, "LOOKUP_PARAMETER", "the key failed: " + evaluation.error);
        continue;
      }
      const auto entry =
          key.is_null() ? table_.end() : table_.find(spell(key, work.memory().arena));
      if (entry == table_.end()) {
        outcome_.missing(record, work);
      } else if (only_checks_) {
        work.emit(record);
      } else if (entry->second.is_ambiguous && !takes_first_) {
        LookupOutcome::ambiguous(record, work);
      } else {
        // A shape serves one thread at a time.
        const Value& value = entry->second.value;
        outcome_.found(value.is_container() ? value.copy_into(work.memory()) : value, record, work);
      }
    }
  }

 private:
  struct Entry {
    Value value;
    bool is_ambiguous = false;
  };

  [[noreturn]] void refuse(std::uint32_t source, std::string_view why) const {
    const std::string_view before = rows_.input.view().substr(0, rows_.spans[source].offset);
    throw FormatError(
        fmt::format("line {}: {}", rows_.source_line + count_byte(before, '\n'), why));
  }

  void load() {
    Buffer plain;
    reader_->append_plain(read_file(file_, kMaxFileBytes + 1), kMaxFileBytes, plain);
    reader_->read_all(plain.view(), rows_);
    if (!rows_.unreadable.empty()) refuse(rows_.unreadable[0].source, rows_.unreadable[0].message);
    table_.reserve(rows_.records.size());
    for (Record& row : rows_.records) {
      const auto column = [&](const FieldPath& path) {
        const Value* value = path.find(row.root);
        if (value == nullptr)
          refuse(row.source, fmt::format("the row has no field {}", path.text()));
        return *value;
      };
      const Value key = column(key_field_);
      if (key.is_container()) refuse(row.source, "the key is a list or map");
      if (key.is_null()) continue;
      if (value_field_.is_root() && key_field_.depth() == 1 && key_field_.name() != nullptr)
        row.root.remove_field(row.root.shape()->find(*key_field_.name()), rows_.memory);
      const Value value = column(value_field_);
      const auto [entry, is_new] = table_.try_emplace(spell(key, rows_.memory.arena), Entry{value});
      entry->second.is_ambiguous |= !is_new && entry->second.value != value;
    }
  }

  Expression key_;
  std::vector<std::pair<std::string, std::string>> values_;
  std::filesystem::path file_;
  std::shared_ptr<const Reader> reader_;
  FieldPath key_field_;
  FieldPath value_field_;
  LookupOutcome outcome_;
  bool takes_first_;
  bool only_checks_;

  Batch rows_;
  absl::flat_hash_map<std::string_view, Entry> table_;
};

const Registered<Lookup> kLookup;

}  // namespace
}  // namespace headrace
