#pragma once

#include <QTreeWidget>

#include "ui/backend/live_preview.h"

namespace headrace::ui {

// As far as JSON tells.
QString type_text(const Json& value);
// "+ ", "~ " or "− " for "added", "changed" or "removed", so that colour is not the only sign.
QString change_sign(const std::string& change);
QVariant change_ground(const std::string& change);

// Records as trees of field, type and value.
class RecordTree : public QTreeWidget {
 public:
  RecordTree();

  // `changes` is by path, as a preview gives it. Without a `title`, the fields are the top level.
  void add(const QString& title, const Json& record, const Json& changes = {});

  FieldTypes types;  // Where they are known.

 private:
  QString type_at(const std::string& path, const Json& value) const;
  void add_fields(QTreeWidgetItem* parent, const Json& container, const std::string& path,
                  const Json& changes);
};

}  // namespace headrace::ui
