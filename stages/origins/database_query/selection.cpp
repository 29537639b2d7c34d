#include "stages/origins/database_query/selection.h"

#include <fmt/format.h>

#include <utility>

#include "database/spool.h"
#include "runtime/log.h"
#include "stages/database/connecting.h"

namespace headrace::database {
namespace {

constexpr int kStateVersion = 1;

}  // namespace

Selection::Selection(const SelectionOptions& options, const Environment& environment,
                     std::string stage)
    : options_(options),
      environment_(environment),
      stage_(std::move(stage)),
      connection_(connect_for_run(options.address, ConnectOptions::Read, environment)) {
  if (!options.cursor.empty()) cursor_.emplace(options.cursor, options.look_back);
}

void Selection::load(const std::string& saved) {
  const Json state = Json::from_cbor(saved);
  if (state.at("version") > kStateVersion)
    throw std::runtime_error("the position was saved by a newer Headrace");
  count_ = state.at("rows");
  cursor_->load(state.at("cursor"));
}

std::string Selection::save() const {
  std::string packed;
  Json::to_cbor({{"version", kStateVersion}, {"rows", count_}, {"cursor", cursor_->save()}},
                packed);
  return packed;
}

void Selection::load_copy(const Json& saved) {
  count_ = saved.at("rows");
  copy_.emplace(environment_, saved);
}

Json Selection::save_copy() {
  Json saved = copy_->save();
  saved["rows"] = count_;
  return saved;
}

std::string Selection::source() const {
  // The query may end in a comment.
  return options_.table ? connection_->dialect().quoted(*options_.table)
                        : fmt::format("({}\n)", options_.query);
}

std::string Selection::whole_query() const {
  if (!options_.table) return options_.query;
  const std::vector<std::string> key = connection_->primary_key_of(*options_.table);
  return fmt::format("SELECT * FROM {}{}{}", source(), key.empty() ? "" : " ORDER BY ",
                     connection_->dialect().quoted_list(key));
}

const std::vector<Column>& Selection::start_pass() {
  is_in_pass_ = true;
  if (copy_) return copy_->columns();
  const bool copies = options_.copies_result && !environment_.preview;
  const bool spools = !copies && !environment_.preview && connection_->reading_blocks_writers();
  if (cursor_) cursor_->check_for_nulls(*connection_, source());
  rows_ =
      cursor_ ? cursor_->start_pass(*connection_, source()) : connection_->query(whole_query(), {});
  if (spools) rows_ = spooled(std::move(rows_));
  if (copies) copy_.emplace(environment_, rows_->columns);
  return rows_->columns;
}

void Selection::step(Buffer& out) {
  if (copy_) return step_through_copy(out);
  const std::size_t start = out.size();
  if (!rows_->next(out)) return end_pass();
  if (cursor_ && !cursor_->admit(out.view().substr(start))) return out.truncate(start);
  ++count_;
}

void Selection::step_through_copy(Buffer& out) {
  if (rows_) {
    if (copy_->fill_from(*rows_)) return;
    rows_.reset();
  } else {
    copy_->next(out);
    ++count_;
  }
  if (!copy_->has_next()) end_pass();
}

void Selection::end_pass() {
  is_in_pass_ = false;
  rows_.reset();
  if (!cursor_) return;
  cursor_->end_pass();
  if (cursor_->has_overflowed() && !std::exchange(told_of_overflow_, true)) {
    log(Level::Warning, stage_,
        fmt::format("more rows lie within `look_back` than `look_back_rows` ({}), so it reaches "
                    "less far back",
                    options_.look_back.most_rows));
  }
}

}  // namespace headrace::database
