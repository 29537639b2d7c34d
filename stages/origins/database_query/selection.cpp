#include "stages/origins/database_query/selection.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <utility>

#include "database/spool.h"
#include "runtime/log.h"
#include "stages/database/connecting.h"

namespace headrace::database {
namespace {

constexpr int kStateVersion = 1;

std::uint64_t chained(std::uint64_t hash, std::string_view row) {
  return XXH3_64bits_withSeed(row.data(), row.size(), hash);
}

}  // namespace

Selection::Selection(const SelectionOptions& options, const Environment& environment,
                     std::string stage)
    : options_(options),
      environment_(environment),
      stage_(std::move(stage)),
      connection_(connect_for_run(options.address, ConnectOptions::Read, environment)) {
  if (!options.cursor.empty()) {
    cursor_.emplace(options.cursor, options.look_back);
  } else if (options.table) {
    use_primary_key();
  }
}

void Selection::use_primary_key() {
  std::vector<std::string> key = connection_->primary_key_of(*options_.table);
  if (key.empty()) return;
  cursor_.emplace(std::move(key), LookBack());
  try {
    if (connection_->dialect().family == Dialect::Sqlite)
      cursor_->check_for_nulls(*connection_, source());
  } catch (const Error&) {
    cursor_.reset();  // SQLite lets a primary key be null.
  }
}

void Selection::load(const std::string& saved) {
  const Json state = Json::from_cbor(saved);
  if (state.at("version") > kStateVersion)
    throw std::runtime_error("the position was saved by a newer Headrace");
  count_ = state.at("rows");
  hash_ = state.at("hash");
  const Json& cursor = state.at("cursor");
  if (cursor.is_null()) {
    cursor_.reset();
  } else if (!cursor_ || !cursor_->load(cursor)) {
    start_over();
  }
}

std::string Selection::save() const {
  std::string packed;
  Json::to_cbor({{"version", kStateVersion},
                 {"rows", count_},
                 {"hash", hash_},
                 {"cursor", cursor_ ? cursor_->save() : Json()}},
                packed);
  return packed;
}

std::string Selection::source() const {
  // The query may end in a comment.
  return options_.table ? connection_->dialect().quoted(*options_.table)
                        : fmt::format("({}\n)", options_.query);
}

const std::vector<Column>& Selection::start_pass() {
  if (!options_.cursor.empty()) cursor_->check_for_nulls(*connection_, source());
  open_rows();
  if (!cursor_ && !skip_rows_read()) {
    start_over();
    rows_.reset();
    open_rows();
  }
  return rows_->columns;
}

void Selection::open_rows() {
  const bool spools = !environment_.preview && connection_->reading_blocks_writers();
  rows_ = cursor_ ? cursor_->start_pass(*connection_, source())
                  : connection_->query(
                        options_.table ? "SELECT * FROM " + source() : options_.query, {});
  if (spools) rows_ = spooled(std::move(rows_));
}

bool Selection::skip_rows_read() {
  std::uint64_t hash = 0;
  Buffer row;
  for (std::uint64_t skipped = 0; skipped < count_ && rows_->next(row); ++skipped, row.clear())
    hash = chained(hash, row.view());
  return hash == hash_;
}

void Selection::start_over() {
  log(Level::Warning, stage_,
      fmt::format("the rows have changed since a run was cut short after {} of them. All are read "
                  "again, so those may repeat; a `cursor` prevents that",
                  count_));
  count_ = hash_ = 0;
}

void Selection::step(Buffer& out) {
  const std::size_t start = out.size();
  if (!rows_->next(out)) {
    rows_.reset();
    if (!cursor_) return;
    cursor_->end_pass();
    if (cursor_->has_overflowed() && !std::exchange(told_of_overflow_, true)) {
      log(Level::Warning, stage_,
          fmt::format("more rows lie within `look_back` than `look_back_rows` ({}), so it reaches "
                      "less far back",
                      options_.look_back.most_rows));
    }
    return;
  }
  const std::string_view row = out.view().substr(start);
  if (cursor_ && !cursor_->admit(row)) return out.truncate(start);
  if (!cursor_) hash_ = chained(hash_, row);
  ++count_;
}

}  // namespace headrace::database
