#include "stages/processors/lookup/outcome.h"

#include "runtime/stage/record_changes.h"

namespace headrace {

void LookupOutcome::read(Settings& settings) {
  into_ = settings.field({.key = "into",
                          .help = "The field for what is found. If not given, a row's columns "
                                  "become fields of the record.",
                          .fallback = ""});
  if (into_.has_wildcards()) settings.problem("into", "'into' is one field, with no wildcard");
  on_missing_ = settings.choice<OnMissing>(
      {.key = "on_missing",
       .help = "When nothing is found, the record is rejected, passed on unchanged, or dropped.",
       .fallback = "error",
       .choices = {"error", "pass", "drop"}});
}

void LookupOutcome::missing(const Record& record, Work& work) const {
  if (on_missing_ == OnMissing::Pass) return work.emit(record);
  if (on_missing_ == OnMissing::Drop) return work.drop();
  work.reject(record, "LOOKUP_MISSING", "the lookup found no row");
}

void LookupOutcome::ambiguous(const Record& record, Work& work) {
  work.reject(record, "LOOKUP_MANY", "the lookup found more than one row");
}

void LookupOutcome::found(const Value& value, Record& record, Work& work) const {
  Evaluation& evaluation = work.evaluation;
  evaluation.start(record);
  if (!into_.is_root()) {
    assign(into_, value, record, evaluation);
  } else if (record.root.is_map() && value.is_map() && value.depth() <= kMaxDepth) {
    for (std::size_t slot = 0; slot < value.items().size(); ++slot)
      record.root.set_field(value.shape()->name(slot), value.items()[slot], work.memory());
  } else {
    evaluation.fail("the row's columns cannot become fields of this record; set `into`");
  }
  if (evaluation.failed()) return work.reject(record, "LOOKUP_RESULT", evaluation.error);
  work.emit(record);
}

}  // namespace headrace
