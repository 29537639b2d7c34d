#pragma once

#include <QTreeWidget>

#include "ui/backend/connection.h"

namespace headrace::ui {

// Recent pipelines with their state, or a remote daemon's; and the examples.
class StartPage : public QWidget {
  Q_OBJECT

 public:
  explicit StartPage(const QList<QAction*>& actions);

  // `remote` may be null.
  void refresh(Connection* remote);
  static void remember(const QString& file);

 Q_SIGNALS:
  // A file, or on a remote daemon a name.
  void chosen(const QString& pipeline);

 private:
  void add_row(const QString& pipeline, const QString& name, const QString& state,
               const QString& where);
  void copy_example(const QString& name);

  QTreeWidget* pipelines_ = new QTreeWidget;
  QTreeWidget* examples_ = new QTreeWidget;
};

}  // namespace headrace::ui
