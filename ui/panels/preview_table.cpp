#include "ui/panels/preview_table.h"

#include "record/field_path.h"
#include "ui/base/qt_text.h"
#include "ui/base/theme.h"
#include "ui/panels/record_tree.h"

namespace headrace::ui {

PreviewTable::PreviewTable(PreviewRows& rows, bool is_output) : rows_(rows), is_output_(is_output) {
  connect(&rows, &PreviewRows::arrived, this, &PreviewTable::learn_columns);
}

const Json& PreviewTable::record_of(const Json& row) const {
  const bool as_received =
      !is_output_ || (role == "destination" && value_at(row, {"errors"}).empty());
  return as_received ? value_at(row, {"inputs", "0"}) : value_at(row, {"outputs", "0", "record"});
}

std::string PreviewTable::change_of(const Json& row, const std::string& field) const {
  const Json& changes = value_at(row, {"outputs", "0", "changes"});
  if (changes.empty()) return "";
  const std::string path = path_step(field);
  for (const auto& [changed, what] : changes.items()) {
    if (changed == path) return what;
    if (changed.starts_with(path + '/') || changed.starts_with(path + '[')) return "changed";
  }
  return "";
}

void PreviewTable::learn_columns(const Json& rows, bool is_first) {
  constexpr std::size_t kMostColumns = 500;
  std::vector<Column> columns = is_first ? std::vector<Column>() : columns_;
  FieldTypes types = rows_.preview().types_on(ports);
  if (is_first && is_output_ && !rows.empty()) columns.push_back({.is_outcome = true});
  for (const Json& row : rows) {
    if (is_first && is_output_ && !value_at(row, {"errors"}).empty()) columns[0].width = 20;
    const Json& record = record_of(row);
    const Json whole = record.is_object() || record.is_null() ? Json() : Json{{"", record}};
    for (const auto& [name, value] : (whole.is_null() ? record : whole).items()) {
      auto known = std::ranges::find_if(columns, [&name = name](const Column& column) {
        return column.name == name && !column.is_outcome;
      });
      if (known == columns.end() && columns.size() >= kMostColumns) continue;
      if (known == columns.end()) known = columns.insert(known, {name, types[path_step(name)]});
      if (known->type.isEmpty() || known->type == "null") known->type = type_text(value);
      if (is_first && known->change.empty()) known->change = change_of(row, name);
      const qsizetype longest =
          std::max(text_of(value).size(), qt(name).size()) + (known->change.empty() ? 0 : 2);
      known->width = std::clamp<qsizetype>(longest, known->width, 19);
    }
  }
  std::ranges::stable_partition(
      columns, [](const Column& column) { return column.is_outcome || !column.change.empty(); });
  if (columns == columns_ && count_ == rows_.count()) {
    Q_EMIT headerDataChanged(Qt::Vertical, 0, std::max(count_ - 1, 0));
    return Q_EMIT dataChanged(index(0, 0), index(count_ - 1, columnCount({}) - 1));
  }
  beginResetModel();
  columns_ = std::move(columns);
  count_ = rows_.count();
  endResetModel();
}

QVariant PreviewTable::outcome(const Json& row, int what) const {
  const std::string error = text_at(row, {"errors", "0", "message"});
  if (what == Qt::ForegroundRole) return error.empty() ? theme().muted : theme().danger;
  QStringList links;
  for (const Json& output : row.at("outputs")) {
    const QString link = text_of(output.at("link"));
    links << (link.contains('.') ? link.section('.', 1) : tr("passed"));
  }
  const QString text = !error.empty()          ? "✕ " + qt(error)
                       : !rows_.has_run()      ? tr("not run")
                       : role == "destination" ? tr("taken")
                       : links.isEmpty()       ? tr("dropped")
                                               : links.join(", ");
  return what == Qt::DisplayRole ? text : what == Qt::ToolTipRole ? plain_tip(text) : QVariant();
}

QVariant PreviewTable::data(const QModelIndex& index, int what) const {
  const bool is_text = what == Qt::DisplayRole || what == Qt::EditRole;
  if (!is_text && what != Qt::BackgroundRole && what != Qt::ForegroundRole &&
      what != Qt::ToolTipRole)
    return {};
  const Json& row = rows_.at(index.row());
  const Column& column = columns_[index.column()];
  if (row.is_null()) return {};
  if (column.is_outcome) return outcome(row, what);
  if (what == Qt::ForegroundRole) return {};
  const Json& record = record_of(row);
  const std::string change = change_of(row, column.name);
  if (what == Qt::BackgroundRole) return change_ground(change);
  if (record.is_null() || (record.is_object() && !record.contains(column.name))) return {};
  const Json& value = record.is_object() ? record[column.name] : record;
  const QString text = value.is_null() ? "null" : text_of(value);
  return what == Qt::ToolTipRole ? plain_tip(text.left(2000))
         : what == Qt::EditRole  ? text
                                 : change_sign(change) + text.left(200);
}

QVariant PreviewTable::headerData(int section, Qt::Orientation orientation, int what) const {
  if (what == Qt::UserRole) return columns_[section].width;
  if (what != Qt::DisplayRole) return {};
  if (orientation == Qt::Vertical) {
    const Json& row = rows_.at(section);
    if (row.is_null()) return {};
    return (rows_.preview().is_in_sample(row) ? row.value("row", 0) : section) + 1;
  }
  const Column& column = columns_[section];
  return column.is_outcome ? tr("outcome")
                           : change_sign(column.change) + qt(column.name) + '\n' + column.type;
}

Qt::ItemFlags PreviewTable::flags(const QModelIndex& index) const {
  const bool is_sample = is_output_ == (role == "origin") && index.isValid() &&
                         !columns_[index.column()].is_outcome &&
                         rows_.preview().is_in_sample(rows_.at(index.row()));
  return QAbstractTableModel::flags(index).setFlag(Qt::ItemIsEditable, is_sample);
}

bool PreviewTable::setData(const QModelIndex& index, const QVariant& value, int /*role*/) {
  const Json& row = rows_.at(index.row());
  if (row.is_null() || value == data(index, Qt::EditRole)) return false;
  const Column& column = columns_[index.column()];
  const std::string text = value.toString().toStdString();
  const bool is_text = column.type == "text" || !Json::accept(text);
  rows_.preview().edit_sample(row.at("row"),
                              record_of(row).is_object() ? path_step(column.name) : "/",
                              is_text ? dump(text) : text);
  return true;
}

}  // namespace headrace::ui
