#pragma once

#include <QLabel>
#include <QListWidget>
#include <QTemporaryDir>
#include <QTest>

#include "ui/window/main_window.h"

namespace headrace::ui {

// Works the canvas by mouse, drop and key events, in a folder that has the taxi sample in `in`.
// What it cannot find or reach, it throws for.
class User {
 public:
  User();

  void open(const QString& file);
  QString path(const QString& name) const { return folder_.filePath(name); }
  QString read(const QString& name) const;
  void write(const QString& name, const QString& text) const;

  Workspace& workspace() const { return *window.workspace(); }
  GraphView& view() const { return window.editor()->view(); }
  std::string setting(const Path& at) const { return text_at(workspace().document.tree(), at); }
  QString label(const QString& name) const { return find<QLabel>(name)->text(); }
  // Of the preview's "input" or "output".
  QString cell(const QString& side, int row, int column) const;

  template <typename Widget = QWidget>
  Widget* find(const QString& name) const {
    QTest::qWait(1);  // Forms are made again between events.
    auto* found = window.findChild<Widget*>(name);
    if (found == nullptr) throw std::runtime_error("there is no " + name.toStdString());
    return found;
  }

  void wait_for(const char* what, const std::function<bool()>& condition) const;
  void wait_for_preview() const;

  // Drags it from the library to a point of the scene.
  void drop(const QString& type, QPointF at) const;
  void drag(QPointF from, QPointF to) const;
  void link(const std::string& port, const std::string& to) const;
  void click(QPointF at) const;
  void select(const std::string& stage) const;
  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const;

  // These first turn to the tab that holds the widget.
  void click(const QString& name) const;
  void type(const QString& name, const QString& text) const;
  void paste(const QString& name, const QString& text) const;
  void choose(const QString& name, const QString& choice) const;
  void rename(const QString& name, const QString& to) const;
  QWidget* reach(const QString& name) const;

  // Only if HEADRACE_SCREENSHOTS names a folder.
  void screenshot(const QString& name);

 private:
  QTemporaryDir folder_;

 public:
  MainWindow window;
};

}  // namespace headrace::ui
