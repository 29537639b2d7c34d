#include "ui/panels/record_tree.h"

#include <QHeaderView>

#include "record/field_path.h"
#include "ui/base/qt_text.h"
#include "ui/base/theme.h"
#include "ui/model/tree.h"

namespace headrace::ui {

QString type_text(const Json& value) {
  if (value.is_number_integer()) return "integer";
  if (value.is_number() || value.is_binary()) return "number";
  return value.is_string()   ? "text"
         : value.is_object() ? "map"
         : value.is_array()  ? "list"
                             : value.type_name();
}

QString change_sign(const std::string& change) {
  return change.empty() ? "" : change == "added" ? "+ " : change == "changed" ? "~ " : "− ";
}

QVariant change_ground(const std::string& change) {
  if (change.empty()) return {};
  return theme().wash(change == "added"     ? theme().success
                      : change == "changed" ? theme().warning
                                            : theme().danger);
}

RecordTree::RecordTree() {
  setHeaderLabels({tr("Field"), tr("Type"), tr("Value")});
  setUniformRowHeights(true);
  setFrameShape(NoFrame);
  setIndentation(14);
  setColumnWidth(0, 160);
  setColumnWidth(1, 70);
}

void RecordTree::add(const QString& title, const Json& record, const Json& changes) {
  QTreeWidgetItem* parent =
      title.isEmpty() ? invisibleRootItem() : new QTreeWidgetItem(this, {title});
  if (!title.isEmpty()) parent->setFirstColumnSpanned(true);
  if (!record.is_null())
    add_fields(parent, record.is_structured() ? record : Json{{"/", record}}, "", changes);
  parent->setExpanded(topLevelItemCount() == 1);
}

QString RecordTree::type_at(const std::string& path, const Json& value) const {
  const auto known = types.find(path);
  const bool is_certain =
      known != types.end() && !value.is_null() && !known->second.contains(" or ");
  return is_certain ? known->second : type_text(value);
}

void RecordTree::add_fields(QTreeWidgetItem* parent, const Json& container, const std::string& path,
                            const Json& changes) {
  for (const auto& [key, value] : container.items()) {
    const std::string own = path + (container.is_array() ? '[' + key + ']' : path_step(key));
    const std::string change = text_at(changes, {own});
    auto* item = new QTreeWidgetItem(parent, {change_sign(change) + qt(key), type_at(own, value),
                                              value.is_structured() ? "" : text_of(value)});
    for (int column = 0; column < columnCount(); ++column)
      item->setData(column, Qt::BackgroundRole, change_ground(change));
    item->setForeground(1, QColor(0x7d8896));  // Readable in both themes.
    if (value.is_structured()) add_fields(item, value, own, changes);
    item->setExpanded(true);
    if (!change.empty()) scrollToItem(item);
  }
}

}  // namespace headrace::ui
