#pragma once

#include <QMainWindow>
#include <QTabWidget>

#include "ui/graph/graph_view.h"
#include "ui/panels/properties_panel.h"

namespace headrace::ui {

// One open pipeline: the canvas, its panels and its actions. `workspace` must outlive it.
class Editor : public QMainWindow {
 public:
  explicit Editor(Workspace& workspace);

  GraphView& view() const { return *view_; }
  void finish_editing() const { properties_->finish_editing(); }
  // For the window's menus, by title.
  const std::vector<std::pair<QString, QList<QAction*>>>& menus() const { return menus_; }

 private:
  QWidget* make_tabs();
  void go_to(const Json& problem);
  void count_in_tabs();

  void add_actions();
  QAction* action(const QString& text, const QString& icon_name, const QKeySequence& keys,
                  const std::function<void()>& act);
  QList<QAction*> canvas_actions();
  QList<QAction*> run_actions();
  QWidget* make_state_label();

  Workspace& workspace_;
  GraphView* view_;
  PropertiesPanel* properties_;
  QTabWidget* tabs_ = new QTabWidget;
  std::vector<std::pair<QString, QList<QAction*>>> menus_;
};

}  // namespace headrace::ui
