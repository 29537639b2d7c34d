// Times the canvas in a real window, and prints milliseconds as JSON. Its arguments are a taxi
// pipeline with 100,000 records of input, a pipeline of 200 stages, and the time at which this
// process was launched, in milliseconds since 1970.
#include <QApplication>
#include <QDateTime>
#include <QDeadlineTimer>
#include <QElapsedTimer>
#include <QMouseEvent>
#include <QScrollBar>
#include <QTableView>
#include <QWindow>
#include <iostream>

#include "ui/window/main_window.h"

namespace headrace::ui {
namespace {

void run_until(const std::function<bool()>& condition) {
  for (const QDeadlineTimer deadline(60'000); !condition();) {
    if (deadline.hasExpired()) throw std::runtime_error("the canvas did not get there in time");
    QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  }
}

void rest(int milliseconds) {
  const QDeadlineTimer end(milliseconds);
  run_until([&] { return end.hasExpired(); });
}

// The median and the 95th percentile.
Json time_each(int count, const std::function<void(int)>& step) {
  std::vector<double> times;
  for (int number = 0; number < count; ++number) {
    QElapsedTimer timer;
    timer.start();
    step(number);
    // One round for the scene to ask for a repaint, and one to paint.
    for (int round = 0; round < 2; ++round) QApplication::processEvents();
    times.push_back(static_cast<double>(timer.nsecsElapsed()) / 1e6);
  }
  std::ranges::sort(times);
  return {times[times.size() / 2], times[times.size() * 95 / 100]};
}

void open(MainWindow& window, const QString& file) {
  if (window.workspace() != nullptr) window.workspace()->document.undo_stack().clear();
  window.open(file);
  run_until([&] { return !window.workspace()->preview.result().is_null(); });
}

Json time_edits(MainWindow& window) {
  window.editor()->view().graph_scene().select({"no_card"});
  const QAbstractItemModel* output = window.findChild<QTableView*>("output")->model();
  return time_each(30, [&](int number) {
    const std::string text = "edit " + std::to_string(number);
    window.workspace()->document.set({"stages", "no_card", "fields", "/credit_card_type"}, text);
    run_until([&] { return output->index(0, 1).data().toString().toStdString() == "+ " + text; });
  });
}

Json time_scrolling(MainWindow& window) {
  window.workspace()->preview.set_option("records", 100'000);
  window.editor()->view().graph_scene().select({"by_payment"});
  const auto* table = window.findChild<QTableView*>("output");
  run_until([&] { return table->model()->rowCount() == 100'000; });
  // Mostly as by the wheel, and now and then as by the handle.
  return time_each(300, [&](int number) {
    table->verticalScrollBar()->setValue(number / 30 * 9000 + number * 9);
  });
}

Json time_dragging(MainWindow& window) {
  GraphView& view = window.editor()->view();
  view.fit();
  const QPoint start = view.mapFromScene(view.graph_scene().stage("s100")->pos() + QPointF(80, 20));
  const auto send = [&](QEvent::Type type, QPoint at, Qt::MouseButton button) {
    QMouseEvent event(type, at, view.viewport()->mapToGlobal(at), button, Qt::LeftButton, {});
    QApplication::sendEvent(view.viewport(), &event);
  };
  send(QEvent::MouseButtonPress, start, Qt::LeftButton);
  // With all of it in sight and selected, every stage and link is drawn in every frame.
  for (QGraphicsItem* item : view.items()) item->setSelected(true);
  rest(500);
  return time_each(200, [&](int number) {
    send(QEvent::MouseMove, start + QPoint(number % 60 + 1, number % 20), Qt::NoButton);
  });
}

}  // namespace
}  // namespace headrace::ui

int main(int count, char** words) {
  using namespace headrace::ui;
  const QApplication application(count, words);
  const QStringList arguments = QApplication::arguments();
  MainWindow window;
  window.show();
  window.open(arguments.at(1));
  run_until([&] {
    return window.windowHandle()->isExposed() && window.workspace()->document.is_loaded();
  });
  QApplication::processEvents();
  headrace::Json times{
      {"window", QDateTime::currentMSecsSinceEpoch() - arguments.at(3).toLongLong()}};
  times["edit"] = time_edits(window);
  times["scroll"] = time_scrolling(window);
  open(window, arguments.at(2));
  times["drag"] = time_dragging(window);
  std::cout << times << '\n';
}
