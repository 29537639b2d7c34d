#include <fmt/format.h>

#include "runtime/stage/catalogue.h"
#include "runtime/stage/record_changes.h"

namespace headrace {
namespace {

class Pivot final : public Processor {
 public:
  static constexpr StageInfo kInfo{
      .type = "pivot",
      .summary = "Makes a record of each item in a list or map, with the other fields copied.",
      .example = "field: /items\ninto: /item"};

  explicit Pivot(Settings& settings) {
    field_ = settings.field({.key = "field", .help = "The list or map."});
    into_ = settings.field({.key = "into",
                            .help = "Where the item goes; `/` makes it the whole record. If not "
                                    "given: in place of the list.",
                            .fallback = ""});
    if (!settings.given("into")) into_ = field_;
    const FieldPath key =
        settings.field({.key = "key_into",
                        .help = "A field for the item's index, or its name in the map.",
                        .fallback = ""});
    if (settings.given("key_into")) key_into_ = key;
    on_empty_ =
        settings.choice<OnEmpty>({.key = "on_empty",
                                  .help = "An empty, null or missing list gives one record with a "
                                          "null item, drops the record, or rejects it.",
                                  .fallback = "keep",
                                  .choices = {"keep", "drop", "error"}});
    if (field_.has_wildcards()) settings.problem("field", "'field' is one field, with no wildcard");
    moves_ = !into_.is_root() && into_.text() != field_.text() && field_.name() != nullptr;
    parent_ = field_.parent();
    // The fields within an item change their paths, which cannot be followed one by one.
    traits.derives.emplace_back(into_, std::vector{field_});
  }

  void process(Work& work) override {
    Evaluation& evaluation = work.evaluation;
    std::vector<Record> made;
    for (Record& record : work.records()) {
      evaluation.start(record);
      made.clear();
      pivot(record.share(), made, evaluation);
      if (evaluation.failed()) {
        work.reject(record, "PIVOT", evaluation.error);
      } else if (made.empty()) {
        work.drop();
      } else {
        for (const Record& one : made) work.emit(one);
      }
    }
  }

 private:
  enum class OnEmpty : std::uint8_t { Keep, Drop, Error };

  void pivot(Record base, std::vector<Record>& made, Evaluation& evaluation) const {
    const Value* found = field_.find(base.root);
    const Value list = found != nullptr ? *found : Value();
    if (!list.is_container() && !list.is_null()) {
      evaluation.fail(
          fmt::format("{} is {}, not a list or map", field_.text(), type_name(list.type())));
      return;
    }
    if (moves_ && found != nullptr) {
      Value parent = Value(*parent_.find(base.root)).share();
      parent.remove_field(parent.shape()->find(*field_.name()), evaluation.batch.memory);
      assign(parent_, parent, base, evaluation);
    }
    const auto make = [&](const Value& item, const Value& key) {
      Record& one = made.emplace_back(base.share());
      assign(into_, item, one, evaluation);
      if (key_into_) assign(*key_into_, key, one, evaluation);
    };
    if (list.is_null() || list.items().empty()) {
      // With `into: /`, nothing would be left of the record.
      if (on_empty_ == OnEmpty::Error || (on_empty_ == OnEmpty::Keep && into_.is_root()))
        evaluation.fail(fmt::format("{} holds no item", field_.text()));
      if (on_empty_ == OnEmpty::Keep) make({}, {});
      return;
    }
    for (std::int64_t slot = 0; slot < std::ssize(list.items()) && !evaluation.failed(); ++slot)
      make(list.items()[slot],
           list.is_map() ? Value::text(list.shape()->name(slot)) : Value::integer(slot));
  }

  FieldPath field_;
  FieldPath parent_;
  FieldPath into_;
  std::optional<FieldPath> key_into_;
  OnEmpty on_empty_;
  bool moves_;  // The list itself is removed.
};

const Registered<Pivot> kPivot;

}  // namespace
}  // namespace headrace
