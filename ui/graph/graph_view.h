#pragma once

#include <QGraphicsView>
#include <QMenu>

#include "ui/graph/graph_commands.h"

namespace headrace::ui {

// What a drag from the stage library carries: the type's name.
constexpr const char* kStageMimeType = "application/x-headrace-stage";

// Turns mouse, drop and key events on the canvas into commands.
class GraphView : public QGraphicsView {
  Q_OBJECT

 public:
  explicit GraphView(Workspace& workspace);

  GraphScene& graph_scene() const { return *scene_; }
  GraphCommands& commands() { return commands_; }

  void add_stage(const std::string& type);
  void fit();
  void zoom(double factor);
  // A menu of the links that the selected stage can start, or of those that it has.
  void offer_links();
  void offer_rules();

 Q_SIGNALS:
  void typed(const QString& text);
  void settings_wanted();

 protected:
  void drawBackground(QPainter* painter, const QRectF& area) override;
  void drawForeground(QPainter* painter, const QRectF& area) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dragMoveEvent(QDragMoveEvent* event) override;
  void dragLeaveEvent(QDragLeaveEvent* /*event*/) override {}
  void dropEvent(QDropEvent* event) override;

 private:
  void keep_in_sight(const std::function<void()>& change);
  void walk(QPoint direction);
  void pan(QPoint by);
  void show_menu(QMenu* menu);

  Workspace& workspace_;
  GraphScene* scene_;
  GraphCommands commands_;
  std::string linking_from_;  // The port that a drag started on.
  QPointF pointer_;
  std::optional<QPoint> panning_from_;
};

}  // namespace headrace::ui
