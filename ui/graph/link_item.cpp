#include "ui/graph/link_item.h"

#include <QPainterPathStroker>

#include "ui/base/theme.h"
#include "ui/graph/pill.h"
#include "ui/graph/stage_item.h"

namespace headrace::ui {

QPainterPath link_curve(QPointF from, QPointF to) {
  const QPointF pull(std::clamp(std::abs(to.x() - from.x()) / 2, 40.0, 160.0), 0);
  QPainterPath curve(from);
  curve.cubicTo(from + pull, to - pull, to);
  return curve;
}

LinkItem::LinkItem(Link link, StageItem& from, StageItem& to)
    : link_(std::move(link)), from_(from), to_(to) {
  setFlag(ItemIsSelectable);
  setCacheMode(DeviceCoordinateCache);
  setToolTip(QObject::tr("Click for this link's rules"));
  from.links.push_back(this);
  to.links.push_back(this);
  follow_stages();
}

void LinkItem::set_marks(Marks marks) {
  if (marks == marks_) return;
  marks_ = std::move(marks);
  update();
}

void LinkItem::follow_stages() {
  prepareGeometryChange();
  const QPointF start = from_.port_position(link_.port);
  curve_ = link_curve(start, to_.input_position());
  middle_ = (start + to_.input_position()) / 2;
  bounds_ = curve_.controlPointRect().adjusted(-8, -8, 8, 8) |
            QRectF(middle_ - QPointF(50, 30), QSizeF(100, 44));
  update();
}

QPainterPath LinkItem::shape() const {
  QPainterPath area = QPainterPathStroker(QPen(Qt::black, 16)).createStroke(curve_);
  area.addEllipse(middle_, 11, 11);
  area.setFillRule(Qt::WindingFill);
  return area;
}

void LinkItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/,
                     QWidget* /*widget*/) {
  const Theme& colours = theme();
  const bool stands_out = isSelected() || marks_.on_route;
  const QColor ink = stands_out ? colours.accent : colours.muted;
  const bool carries_events = !std::ranges::contains(from_.stage().ports, link_.port);
  painter->strokePath(
      curve_, QPen(ink, stands_out ? 3 : 1.5, carries_events ? Qt::DashLine : Qt::SolidLine));

  if (marks_.rules == Rules::None) {
    painter->setPen(QPen(ink, 1.4));
    painter->setBrush(colours.canvas);
    painter->drawEllipse(middle_, 5.5, 5.5);
  } else {
    const bool alert = marks_.rules == Rules::Alert;
    paint_pill(*painter, middle_, alert ? QObject::tr("alert") : QObject::tr("rule"),
               colours.surface, alert ? colours.danger : colours.accent, colours.canvas);
  }
  if (!marks_.figure.isEmpty()) {
    paint_pill(*painter, middle_ - QPointF(0, 19), marks_.figure, colours.text, colours.canvas,
               Qt::transparent);
  }
}

}  // namespace headrace::ui
