#include "stages/destinations/database_table/table_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "database/copy_text.h"
#include "database/fit.h"
#include "record/scalar.h"
#include "record/text.h"

namespace headrace::database {
namespace {

// Rows that were refused together are tried again in this many parts. One bad row then costs about
// twice the time, and when most are bad, there is little more than one attempt for each.
constexpr std::size_t kParts = 16;
constexpr std::size_t kBytesOfANumber = 8;

std::string described(const Value& value, Arena& arena) {
  if (value.is_container() || value.type() == Type::Bytes)
    return fmt::format("this {}", value.is_container() ? type_name(value.type()) : "value");
  return fmt::format("'{}'", sql_spelling(value, arena));
}

std::string missing_key(std::string_view name) {
  return fmt::format("the record has no value for the key column '{}'", name);
}

bool has_value_for(const std::string& column, const Value& record) {
  const std::string wanted = text::fold(column);
  for (std::size_t slot = 0; slot < record.items().size(); ++slot) {
    if (!record.items()[slot].is_null() && text::fold(record.shape()->name(slot)) == wanted)
      return true;
  }
  return false;
}

}  // namespace

TableRows::Layout TableRows::layout_for(const Shape& shape, const TableOptions& options) const {
  Layout layout{.insertion = {options.name}};
  std::vector<bool> is_taken(table_->columns().size());
  for (std::size_t slot = 0; slot < shape.size(); ++slot) {
    const std::optional<std::size_t> index = table_->find(shape, slot);
    if (!index) {
      const std::string obstacle = options.creates ? table_->obstacle_to(shape.name(slot)) : "";
      layout.lacks_columns |= obstacle.empty();
      if (layout.fault.empty()) {
        layout.fault = fmt::format("the table has no column for the field '{}'{}{}",
                                   shape.name(slot), obstacle.empty() ? "" : ": ", obstacle);
      }
      continue;
    }
    const Column& column = table_->columns()[*index];
    if (is_taken[*index]) layout.fault = fmt::format("two fields fit the column '{}'", column.name);
    is_taken[*index] = true;
    if (column.may_widen) layout.slots_that_may_widen.push_back(slot);
    layout.columns.push_back(&column);
    layout.insertion.columns.push_back(column.name);
  }
  for (const std::string& name : options.key) {
    const std::optional<std::size_t> index = table_->find(name);
    if (!index || !is_taken[*index])
      return {.fault = missing_key(name), .lacks_columns = layout.lacks_columns};
    const Column& column = table_->columns()[*index];
    layout.key_slots.push_back(std::ranges::find(layout.columns, &column) - layout.columns.begin());
    if (options.upserts) layout.insertion.key.push_back(column.name);
  }
  if (table_->columns().empty() && layout.fault.empty())
    layout.fault = "the record has no fields from which to create the table";
  return layout;
}

bool TableRows::needs_growth(const Value& record, const Layout& layout,
                             const TableOptions& options) const {
  const auto widens = [&](std::size_t slot) {
    const Kind kind = layout.columns[slot]->kind;
    return widened(kind, record.items()[slot], table_->dialect()) != kind;
  };
  const bool is_short =
      layout.lacks_columns ||
      (layout.fault.empty() && std::ranges::any_of(layout.slots_that_may_widen, widens));
  return is_short && std::ranges::all_of(options.key, [&](const std::string& column) {
           return has_value_for(column, record);
         });
}

std::optional<TableRows::Misfit> TableRows::add_values(const Value& record, const Layout& layout,
                                                       Arena& arena) {
  if (!layout.fault.empty()) return Misfit{"DATABASE_COLUMN", layout.fault};
  const std::size_t first = values_.size();
  const bool is_untyped = record.shape()->from_header();
  const Column* const* column = layout.columns.data();
  for (const Value& field : record.items()) {
    Value& value = values_.emplace_back(field);
    const std::string_view fault =
        fit_to_column(value, **column, is_untyped, table_->dialect(), arena);
    if (!fault.empty()) {
      return Misfit{"DATABASE_VALUE", fmt::format("the column '{}' cannot take {}: {}",
                                                  (*column)->name, described(field, arena), fault)};
    }
    const bool is_long = value.is_text() || value.type() == Type::Bytes;
    bytes_ += is_long ? value.as_text().size() + 1 : kBytesOfANumber;
    ++column;
  }
  for (const std::size_t slot : layout.key_slots) {
    if (values_[first + slot].is_null())
      return Misfit{"DATABASE_COLUMN", missing_key(layout.columns[slot]->name)};
  }
  return std::nullopt;
}

void TableRows::encode(Work& work, std::shared_ptr<const Table> table, const TableOptions& options,
                       std::size_t first, bool has_grown) {
  table_ = std::move(table);
  layouts_.clear();
  rows_.clear();
  values_.clear();
  copy_text_.clear();
  misfits_.clear();
  bytes_ = 0;
  const bool copies = table_->dialect().loads_copy_text && !options.upserts;
  Arena& arena = work.memory().arena;
  for (end_ = first; end_ < work.records().size(); ++end_) {
    const Value& record = work.records()[end_].root;
    if (!record.is_map()) continue;
    const auto [entry, is_new] = layouts_.try_emplace(record.shape());
    Layout& layout = entry->second;
    if (is_new) layout = layout_for(*record.shape(), options);
    if (options.creates && !(has_grown && end_ == first) && needs_growth(record, layout, options))
      return;
    const std::size_t start = values_.size();
    if (std::optional<Misfit> misfit = add_values(record, layout, arena)) {
      values_.resize(start);
      misfits_.emplace_back(std::move(*misfit)).record = end_;
    } else {
      rows_.push_back({&layout, end_, start, copy_text_.size()});
      if (copies) append_copy_row(std::span(values_).subspan(start), arena, copy_text_);
    }
  }
}

void TableRows::reject_misfits(Work& work) {
  for (Misfit& misfit : misfits_)
    work.reject(work.records()[misfit.record], misfit.code, std::move(misfit.message));
}

std::vector<RowRun> TableRows::runs_of(std::size_t first, std::size_t end) const {
  std::vector<RowRun> runs;
  for (std::size_t next = first; first < end; first = next) {
    const Row& row = rows_[first];
    while (next < end && rows_[next].layout == row.layout) ++next;
    const std::size_t text_end = next < rows_.size() ? rows_[next].text_offset : copy_text_.size();
    runs.push_back({&row.layout->insertion, values_.data() + row.first_value, next - first,
                    copy_text_.view().substr(row.text_offset, text_end - row.text_offset)});
  }
  return runs;
}

void TableRows::insert(std::size_t first, std::size_t end, Connection& connection,
                       Work& work) const {
  const std::optional<Error> error =
      connection.attempt([&] { connection.insert(runs_of(first, end)); });
  if (!error) return;
  if (!error->blames_values()) throw Error(*error);
  if (end - first == 1)
    return work.reject(work.records()[rows_[first].record], "DATABASE_REFUSED", error->what());
  const std::size_t part = end - first < 4 * kParts ? 1 : (end - first + kParts - 1) / kParts;
  for (; first < end; first += part) insert(first, std::min(first + part, end), connection, work);
}

}  // namespace headrace::database
