#include "stages/origins/database_query/cursor.h"

#include <absl/time/time.h>
#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <cmath>

#include "database/row_format.h"
#include "database/timestamp.h"
#include "record/scalar.h"
#include "record/text.h"

namespace headrace::database {
namespace {

std::uint64_t hash_of(std::string_view key) { return XXH3_64bits(key.data(), key.size()); }

// Qualified, because SQLite takes an unknown name in double quotes for text.
std::string qualified(const std::string& column, const Dialect& dialect) {
  return "origin." + dialect.quoted(column);
}

[[noreturn]] void throw_null(const std::string& column) {
  throw Error(fmt::format(
      "the cursor column '{}' has nulls, and later runs would miss such rows. Fill them in, or "
      "use a `query` that replaces them with COALESCE or leaves them out",
      column));
}

std::size_t slot_of(const std::string& name, std::span<const Column> columns) {
  auto found = std::ranges::find(columns, name, &Column::name);
  if (found == columns.end()) {
    found = std::ranges::find(columns, text::fold(name),
                              [](const Column& column) { return text::fold(column.name); });
  }
  if (found == columns.end())
    throw Error(fmt::format("the cursor column '{}' is not among the rows' columns", name));
  return found - columns.begin();
}

// SQL for the rows after `floor`, whose values it adds to `parameters`.
std::string after(std::span<const std::string> columns, std::span<const Value> floor,
                  const Dialect& dialect, std::vector<Value>& parameters) {
  const auto bound = [&](std::size_t at) {
    parameters.push_back(floor[at]);
    return dialect.placeholder(parameters.size());
  };
  std::string sql;
  if (dialect.compares_rows) {
    for (std::size_t at = 0; at < columns.size(); ++at) sql += (at > 0 ? ", " : "") + bound(at);
    return fmt::format("({}) > ({})", fmt::join(columns, ", "), sql);
  }
  const std::size_t last = columns.size() - 1;
  for (std::size_t at = 0; at < last; ++at) {
    sql += fmt::format("{} >= {} AND (", columns[at], bound(at));
    sql += fmt::format("{} > {} OR ", columns[at], bound(at));
  }
  return fmt::format("{}{} > {}{}", sql, columns[last], bound(last), std::string(last, ')'));
}

}  // namespace

std::optional<LookBack> LookBack::parse(std::string_view text) {
  const std::size_t split = std::min(text.find_first_not_of(".0123456789"), text.size());
  const std::optional<double> amount = parse_double(text.substr(0, split));
  const std::string unit = text::fold(text.substr(split));
  absl::Duration one = unit == "d" ? absl::Hours(24) : absl::Seconds(1);
  const bool is_known =
      unit.empty() || unit == "d" || absl::ParseDuration(unit == "min" ? "1m" : '1' + unit, &one);
  if (!amount || !is_known) return std::nullopt;
  return LookBack{*amount * absl::ToDoubleSeconds(one), !unit.empty()};
}

void Cursor::check_for_nulls(Connection& connection, const std::string& source) const {
  for (const std::string& column : columns_) {
    const std::string sql = fmt::format("SELECT COUNT(*) FROM {} origin WHERE {} IS NULL", source,
                                        qualified(column, connection.dialect()));
    if (connection.texts(sql, {}).at(0) != "0") throw_null(column);
  }
}

std::unique_ptr<Rows> Cursor::start_pass(Connection& connection, const std::string& source) {
  memory_.reset();
  std::vector<std::string> names;
  names.reserve(columns_.size());
  for (const std::string& column : columns_)
    names.push_back(qualified(column, connection.dialect()));
  std::vector<Value> floor;
  for (std::string_view cells = floor_; !cells.empty();)
    floor.push_back(decode_cell(take_cell(cells), memory_));
  std::vector<Value> parameters;
  const std::string where =
      floor.empty() ? "" : " WHERE " + after(names, floor, connection.dialect(), parameters);
  std::unique_ptr<Rows> rows = connection.query(
      fmt::format("SELECT * FROM {} origin{} ORDER BY {}", source, where, fmt::join(names, ", ")),
      parameters);
  slots_.clear();
  for (const std::string& column : columns_) slots_.push_back(slot_of(column, rows->columns));
  cells_.resize(std::ranges::max(slots_) + 1);
  key_.clear();
  recent_.clear();
  return rows;
}

void Cursor::take_key(std::string_view row) {
  for (std::string_view& cell : cells_) cell = take_cell(row);
  previous_key_.swap(key_);
  key_.clear();
  for (std::size_t at = 0; at < slots_.size(); ++at) {
    if (cells_[slots_[at]].empty()) throw_null(columns_[at]);
    key_.append(cells_[slots_[at]]) += '\t';
  }
  if (key_ == previous_key_) {
    throw Error(fmt::format(
        "two rows have the same cursor ({}), so a later run could miss one. End `cursor` with a "
        "unique column",
        fmt::join(columns_, ", ")));
  }
}

long double Cursor::measure_of(std::string_view key) {
  memory_.reset();
  const Value first = decode_cell(take_cell(key), memory_);
  const std::optional<Timestamp> time =
      first.is_text() ? parse_timestamp(first.as_text()) : std::nullopt;
  if (time || first.type() == Type::Datetime) {
    window_ = std::round(look_back_.amount * kMicrosecondsPerSecond);
    return time ? time->utc() : first.as_microseconds();
  }
  window_ = look_back_.amount;
  const bool is_integer = first.type() == Type::Integer;
  if (!is_integer && first.type() != Type::Double && first.type() != Type::Decimal) {
    throw Error(fmt::format("`look_back` needs a number, a timestamp or ISO 8601 text in '{}'",
                            columns_[0]));
  }
  if (look_back_.has_unit) {
    throw Error(fmt::format("'{}' holds numbers, so `look_back` must be a number with no unit",
                            columns_[0]));
  }
  return is_integer ? static_cast<long double>(first.as_integer()) : first.as_double();
}

bool Cursor::admit(std::string_view row) {
  take_key(row);
  if (look_back_.amount == 0 && !look_back_.is_by_rows) {
    floor_ = key_;
    return seen_.empty() || seen_.erase(hash_of(key_)) == 0;
  }
  const bool is_new = seen_.insert(hash_of(key_)).second;
  const long double measure = look_back_.is_by_rows ? 0 : measure_of(key_);
  recent_.push_back({measure, key_});
  while (true) {
    const bool has_aged = recent_.front().measure < measure - window_;
    if (!has_aged && recent_.size() <= look_back_.most_rows) return is_new;
    has_overflowed_ |= !has_aged && !look_back_.is_by_rows;
    floor_ = std::move(recent_.front().key);
    seen_.erase(hash_of(floor_));
    recent_.pop_front();
  }
}

// Forgets the rows that have since been changed or deleted.
void Cursor::end_pass() {
  if (seen_.size() == recent_.size()) return;
  seen_.clear();
  for (const Recent& recent : recent_) seen_.insert(hash_of(recent.key));
}

Json Cursor::save() const {
  return {{"floor", Json::binary({floor_.begin(), floor_.end()})},
          {"seen", std::vector(seen_.begin(), seen_.end())}};
}

void Cursor::load(const Json& saved) {
  const auto& floor = saved.at("floor").get_binary();
  floor_.assign(floor.begin(), floor.end());
  for (const Json& hash : saved.at("seen")) seen_.insert(hash.get<std::uint64_t>());
}

}  // namespace headrace::database
