#include "stages/processors/summaries/sorting_holder.h"

#include <fmt/format.h>

#include "runtime/log.h"
#include "runtime/stage/record_changes.h"

namespace headrace {
namespace {

constexpr const char* kStateKey = "state";

}  // namespace

void SortingHolder::read_common_settings(Settings& settings, const std::string& signature) {
  windows_.emplace(settings, traits);
  memory_ = settings.size({.key = "memory",
                           .help = "What exceeds this goes to files in the state folder.",
                           .fallback = "128 MB",
                           .min = 64'000});
  traits.needs_end = !windows_->are_set();
  signature_ = signature + windows_->signature();
}

void SortingHolder::open(const Opening& opening) {
  name_ = opening.name;
  last_saved_ = opening.saved.get(kStateKey).value_or("{}");
  Json saved = Json::parse(last_saved_);
  if (saved["signature"] != signature_) {
    if (!saved["runs"].empty()) {
      throw std::runtime_error(fmt::format(
          "'{}' holds records from an earlier run, which had other settings for it. Run the "
          "pipeline once as it was, or read everything again with --fresh",
          name_));
    }
    saved = {};
  }
  if (saved.contains("numeric")) saved["numeric"].get_to(learned_.numeric_columns);
  if (saved.contains("first_names")) saved["first_names"].get_to(learned_.first_names);
  windows_->open(opening.environment, saved["windows"]);
  store_.emplace(opening.environment, memory_, combiner(), saved["runs"]);
  seal();
}

void SortingHolder::close() {
  store_.reset();
  for (const auto& [path, count] : absences_) {
    if (count == records_seen_)
      log(Level::Warning, name_, fmt::format("no record had the field {}", path->text()));
  }
}

const Value& SortingHolder::absent_field(const FieldPath& path, const Record& record,
                                         Evaluation& evaluation) {
  static constexpr Value kNull;
  refuse_unknown_column(path, record, evaluation);
  if (!evaluation.failed()) ++absences_[&path];
  return kNull;
}

bool SortingHolder::is_due(std::string_view key) const {
  return is_ending_ || (windows_->are_set() && read_ordered(key) < due_before_);
}

void SortingHolder::advance() {
  windows_->tick();
  if (windows_->closed_before() != due_before_) seal();
}

void SortingHolder::end_input(bool had_input) {
  seal();
  if (had_input && !store_->first_key()) end_with_nothing();
  is_ending_ = true;
  seal();
}

void SortingHolder::seal() {
  flush();
  store_->seal();
  due_before_ = windows_->closed_before();
  look_for_due();
}

void SortingHolder::look_for_due() {
  const std::optional<std::string_view> first = store_->first_key();
  is_ending_ &= first.has_value();
  has_due_ = first && is_due(*first);
}

Holder::Released SortingHolder::release(Buffer& block, std::size_t bytes) {
  if (!has_due_) return {};
  const Released released = write_due(block, bytes);
  look_for_due();
  return released;
}

void SortingHolder::save(StateWriter& state) {
  flush();
  const Json runs = store_->save();
  std::string saved = dump({{"signature", signature_},
                            {"windows", windows_->save()},
                            {"runs", runs},
                            {"numeric", learned_.numeric_columns},
                            {"first_names", learned_.first_names}});
  if (saved == last_saved_) return;
  state.put(kStateKey, last_saved_ = std::move(saved));
  if (runs.empty()) {
    state.erase(kHoldsKey);
  } else {
    state.put(kHoldsKey, "1");
  }
}

}  // namespace headrace
