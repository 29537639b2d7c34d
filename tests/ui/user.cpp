#include "tests/ui/user.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDir>
#include <QDropEvent>
#include <QMimeData>
#include <QScrollArea>
#include <QTabBar>
#include <QTableView>

#include "ui/base/qt_text.h"

namespace headrace::ui {

User::User() {
  QDir(folder_.path()).mkdir("in");
  QFile::copy(HEADRACE_SOURCE_DIR "/pipelines/in/trips.csv", path("in/trips.csv"));
  QFile::copy(HEADRACE_SOURCE_DIR "/pipelines/taxi.yaml", path("example.yaml"));
  window.set_dark(false);
  window.show();
  window.activateWindow();
  wait_for("the window", [this] { return window.isActiveWindow(); });
}

void User::open(const QString& file) {
  window.open(path(file));
  wait_for("the document", [this] { return workspace().document.is_loaded(); });
  wait_for_preview();
}

QString User::read(const QString& name) const {
  QFile file(path(name));
  return file.open(QFile::ReadOnly) ? file.readAll() : "";
}

void User::write(const QString& name, const QString& text) const {
  QFile file(path(name));
  if (!file.open(QFile::WriteOnly) || file.write(text.toUtf8()) < 0)
    throw std::runtime_error("cannot write");
}

QString User::cell(const QString& side, int row, int column) const {
  return find<QTableView>(side)->model()->index(row, column).data().toString();
}

void User::wait_for(const char* what, const std::function<bool()>& condition) const {
  if (!QTest::qWaitFor(condition, 30'000))
    throw std::runtime_error(std::string("waited in vain for ") + what);
}

void User::wait_for_preview() const {
  wait_for("the preview", [this] { return workspace().preview.is_current(); });
}

void User::drop(const QString& type, QPointF at) const {
  const auto* library = find<QListWidget>("library");
  const QModelIndex entry =
      library->indexFromItem(library->findItems(type, Qt::MatchExactly).at(0));
  const std::unique_ptr<QMimeData> data(library->model()->mimeData({entry}));
  const QPoint point = view().mapFromScene(at);
  QDragEnterEvent enter(point, Qt::CopyAction, data.get(), Qt::LeftButton, {});
  QDropEvent release(point, Qt::CopyAction, data.get(), Qt::LeftButton, {});
  QApplication::sendEvent(view().viewport(), &enter);
  QApplication::sendEvent(view().viewport(), &release);
}

void User::drag(QPointF from, QPointF to) const {
  QWidget* canvas = view().viewport();
  QTest::mousePress(canvas, Qt::LeftButton, {}, view().mapFromScene(from));
  for (const QPointF point : {(from + to) / 2, to}) {
    const QPoint local = view().mapFromScene(point);
    QMouseEvent move(QEvent::MouseMove, local, canvas->mapToGlobal(local), Qt::NoButton,
                     Qt::LeftButton, {});
    QApplication::sendEvent(canvas, &move);
  }
  QTest::mouseRelease(canvas, Qt::LeftButton, {}, view().mapFromScene(to));
}

void User::link(const std::string& port, const std::string& to) const {
  const GraphScene& scene = view().graph_scene();
  drag(scene.stage(Link{port}.from())->port_position(port), scene.stage(to)->input_position());
}

void User::click(QPointF at) const {
  QTest::mouseClick(view().viewport(), Qt::LeftButton, {}, view().mapFromScene(at));
}

void User::select(const std::string& stage) const {
  click(view().graph_scene().stage(stage)->pos() + QPointF(80, 20));
}

void User::press(Qt::Key key, Qt::KeyboardModifiers modifiers) const {
  QTest::keyClick(window.windowHandle(), key, modifiers);
  QTest::qWait(1);
}

QWidget* User::reach(const QString& name) const {
  QWidget* target = find(name);
  for (QWidget* above = target; above != nullptr; above = above->parentWidget()) {
    if (auto* area = qobject_cast<QScrollArea*>(above)) area->ensureWidgetVisible(target);
    auto* tabs = qobject_cast<QTabWidget*>(above);
    for (int tab = 0; tabs != nullptr && tab < tabs->count(); ++tab) {
      if (!tabs->widget(tab)->isAncestorOf(target) || tab == tabs->currentIndex()) continue;
      QTest::mouseClick(tabs->tabBar(), Qt::LeftButton, {}, tabs->tabBar()->tabRect(tab).center());
    }
  }
  wait_for("an editor to show", [target] { return target->isVisible(); });
  target->setFocus();
  return target;
}

void User::click(const QString& name) const {
  QWidget* button = reach(name);
  QTest::mouseClick(button, Qt::LeftButton, {}, QPoint(8, button->height() / 2));
}

void User::type(const QString& name, const QString& text) const {
  QWidget* editor = reach(name);
  QTest::keyClick(editor, Qt::Key_A, Qt::ControlModifier);
  QTest::keyClicks(editor, text);
  if (QWidget* popup = QApplication::activePopupWidget()) popup->hide();
}

void User::paste(const QString& name, const QString& text) const {
  QWidget* editor = reach(name);
  QApplication::clipboard()->setText(text);
  QTest::keyClick(editor, Qt::Key_A, Qt::ControlModifier);
  QTest::keyClick(editor, Qt::Key_V, Qt::ControlModifier);
}

void User::choose(const QString& name, const QString& choice) const {
  // Each step makes the form anew.
  for (auto* box = qobject_cast<QComboBox*>(reach(name)); box->currentText() != choice;
       box = qobject_cast<QComboBox*>(reach(name))) {
    if (box->findText(choice) < 0)
      throw std::runtime_error("there is no choice " + choice.toStdString());
    QTest::keyClick(box, box->findText(choice) < box->currentIndex() ? Qt::Key_Up : Qt::Key_Down);
  }
}

void User::rename(const QString& name, const QString& to) const {
  type(name, to);
  QTest::keyClick(find(name), Qt::Key_Return);
}

void User::screenshot(const QString& name) {
  const QString folder = qEnvironmentVariable("HEADRACE_SCREENSHOTS");
  if (folder.isEmpty()) return;
  if (QWidget* dialog = QApplication::activeModalWidget())
    return void(dialog->grab().save(QString("%1/%2-dialog.png").arg(folder, name)));
  for (const bool dark : {true, false}) {
    window.set_dark(dark);
    QTest::qWait(500);
    window.grab().save(QString("%1/%2-%3.png").arg(folder, name, dark ? "dark" : "light"));
  }
  const QSize usual = window.size();
  window.resize(1800, 1100);
  QTest::qWait(200);
  window.grab().save(QString("%1/%2-large.png").arg(folder, name));
  window.resize(usual);
  QTest::qWait(200);
}

}  // namespace headrace::ui
