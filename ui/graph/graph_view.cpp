#include "ui/graph/graph_view.h"

#include <QMenu>
#include <QMimeData>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>

#include "ui/base/qt_text.h"
#include "ui/base/theme.h"

namespace headrace::ui {
namespace {

QString menu_text(const Link& link) { return plain_caption(qt(link.port + "  →  " + link.to)); }

}  // namespace

GraphView::GraphView(Workspace& workspace)
    : workspace_(workspace),
      scene_(new GraphScene(workspace, this)),
      commands_(workspace.document, *scene_) {
  setScene(scene_);
  setRenderHint(QPainter::Antialiasing);
  setDragMode(RubberBandDrag);
  setFrameShape(NoFrame);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setTransformationAnchor(AnchorUnderMouse);
  setResizeAnchor(AnchorViewCenter);
  setAcceptDrops(true);
  setAccessibleName(tr("Canvas"));
  connect(
      &workspace.document, &PipelineDocument::changed, this,
      [this] { QTimer::singleShot(0, this, &GraphView::fit); }, Qt::SingleShotConnection);
}

void GraphView::add_stage(const std::string& type) {
  keep_in_sight([&] { commands_.add_stage(type, mapToScene(viewport()->rect().center())); });
  if (const StageItem* added = scene_->stage(scene_->focus().stage)) ensureVisible(added, 30, 30);
  setFocus();
}

// A stage that goes within a link pushes those after it aside, perhaps out of the view.
void GraphView::keep_in_sight(const std::function<void()>& change) {
  const auto shows_all = [this] {
    return std::ranges::all_of(workspace_.document.graph().stages, [this](const GraphStage& stage) {
      const QPointF middle = scene_->stage(stage.name)->sceneBoundingRect().center();
      return viewport()->rect().contains(mapFromScene(middle));
    });
  };
  const bool showed_all = shows_all();
  change();
  if (showed_all && !shows_all()) fit();
}

void GraphView::fit() {
  const QRectF area = scene_->itemsBoundingRect().adjusted(-20, -20, 20, 20);
  const double factor =
      std::clamp(std::min(viewport()->width() / area.width(), viewport()->height() / area.height()),
                 0.05, 1.0);
  setTransform(QTransform::fromScale(factor, factor));
  centerOn(area.center());
}

void GraphView::zoom(double factor) {
  const double now = transform().m11();
  factor = std::clamp(now * factor, 0.05, 3.0) / now;
  scale(factor, factor);
}

void GraphView::pan(QPoint by) {
  horizontalScrollBar()->setValue(horizontalScrollBar()->value() - by.x());
  verticalScrollBar()->setValue(verticalScrollBar()->value() - by.y());
}

void GraphView::drawBackground(QPainter* painter, const QRectF& area) {
  painter->fillRect(area, theme().canvas);
}

void GraphView::drawForeground(QPainter* painter, const QRectF& /*area*/) {
  if (const StageItem* from = scene_->stage(Link{linking_from_}.from())) {
    painter->strokePath(link_curve(from->port_position(linking_from_), pointer_),
                        QPen(theme().accent, 2, Qt::DashLine));
  }
}

void GraphView::mousePressEvent(QMouseEvent* event) {
  pointer_ = mapToScene(event->pos());
  if (event->button() != Qt::LeftButton) {
    panning_from_ = event->pos();
    return;
  }
  const StageItem* stage = scene_->stage_at(pointer_);
  linking_from_ = stage != nullptr ? stage->port_at(pointer_) : "";
  if (linking_from_.empty()) QGraphicsView::mousePressEvent(event);
}

void GraphView::mouseMoveEvent(QMouseEvent* event) {
  pointer_ = mapToScene(event->pos());
  if (panning_from_) return pan(event->pos() - *std::exchange(panning_from_, event->pos()));
  if (!linking_from_.empty()) return viewport()->update();
  QGraphicsView::mouseMoveEvent(event);
}

void GraphView::mouseReleaseEvent(QMouseEvent* event) {
  if (std::exchange(panning_from_, std::nullopt)) return;
  const std::string port = std::exchange(linking_from_, {});
  if (port.empty()) {
    QGraphicsView::mouseReleaseEvent(event);
    return commands_.commit_positions();
  }
  viewport()->update();
  const StageItem* target = scene_->stage_at(mapToScene(event->pos()));
  const bool still_exists = scene_->stage(Link{port}.from()) != nullptr;
  if (still_exists && target != nullptr && target->stage().name != Link{port}.from())
    commands_.link({port, target->stage().name});
}

void GraphView::wheelEvent(QWheelEvent* event) {
  if (event->modifiers().testFlag(Qt::ControlModifier))
    return zoom(std::pow(1.0015, event->angleDelta().y()));
  const QPoint by = event->pixelDelta().isNull() ? event->angleDelta() / 2 : event->pixelDelta();
  pan(event->modifiers().testFlag(Qt::ShiftModifier) ? by.transposed() : by);
}

// Selects the nearest stage in that direction, or with none selected the first.
void GraphView::walk(QPoint direction) {
  const Graph& graph = workspace_.document.graph();
  const GraphStage* from = graph.find(scene_->focus().stage);
  const GraphStage* best = from == nullptr && !graph.stages.empty() ? graph.stages.data() : from;
  int least = std::numeric_limits<int>::max();
  for (const GraphStage& stage : from != nullptr ? graph.stages : std::vector<GraphStage>()) {
    const QPoint offset(stage.position.x - from->position.x, stage.position.y - from->position.y);
    const int along = QPoint::dotProduct(offset, direction);
    const int cost = along + 2 * std::abs(QPoint::dotProduct(offset, direction.transposed()));
    if (along <= 0 || cost >= least) continue;
    least = cost;
    best = graph.find(stage.name);
  }
  if (best == nullptr) return;
  scene_->select({best->name});
  ensureVisible(scene_->stage(best->name), 30, 30);
}

void GraphView::keyPressEvent(QKeyEvent* event) {
  static const QHash<int, QPoint> arrows{{Qt::Key_Left, {-1, 0}},
                                         {Qt::Key_Right, {1, 0}},
                                         {Qt::Key_Up, {0, -1}},
                                         {Qt::Key_Down, {0, 1}}};
  const int key = event->key();
  if (arrows.contains(key)) {
    return event->modifiers().testFlag(Qt::ShiftModifier)
               ? commands_.commit_positions(arrows[key] * 20)
               : walk(arrows[key]);
  }
  if (key == Qt::Key_Escape) return scene_->select({});
  if (key == Qt::Key_Return || key == Qt::Key_Enter) return Q_EMIT settings_wanted();
  if (!event->text().isEmpty() && event->text()[0].isLetter()) return Q_EMIT typed(event->text());
  QGraphicsView::keyPressEvent(event);
}

void GraphView::show_menu(QMenu* menu) {
  menu->setAttribute(Qt::WA_DeleteOnClose);
  if (menu->isEmpty()) menu->addAction(tr("First select a stage that has one"))->setEnabled(false);
  menu->setActiveAction(menu->actions().at(0));
  menu->popup(mapToGlobal(rect().center()));
}

void GraphView::offer_links() {
  const Graph& graph = workspace_.document.graph();
  const GraphStage* from = graph.find(scene_->focus().stage);
  auto* menu = new QMenu(this);
  for (const std::string& port : from != nullptr ? from->ports : std::vector<std::string>()) {
    for (const GraphStage& to : graph.stages) {
      const Link link{port, to.name};
      if (graph.refusal(link).empty())
        menu->addAction(menu_text(link), this, [this, link] { commands_.link(link); });
    }
  }
  show_menu(menu);
}

void GraphView::offer_rules() {
  auto* menu = new QMenu(this);
  for (const Link& link : workspace_.document.graph().links) {
    if (link.from() != scene_->focus().stage) continue;
    menu->addAction(menu_text(link), this, [this, link] { scene_->select({}, {link}); });
  }
  show_menu(menu);
}

void GraphView::dragEnterEvent(QDragEnterEvent* event) { dragMoveEvent(event); }

void GraphView::dragMoveEvent(QDragMoveEvent* event) {
  event->setAccepted(event->mimeData()->hasFormat(kStageMimeType));
}

void GraphView::dropEvent(QDropEvent* event) {
  keep_in_sight([&] {
    commands_.drop_stage(event->mimeData()->data(kStageMimeType).toStdString(),
                         mapToScene(event->position().toPoint()));
  });
  event->acceptProposedAction();
  setFocus();
}

}  // namespace headrace::ui
