#include "ui/graph/stage_item.h"

#include "ui/base/qt_text.h"
#include "ui/base/theme.h"
#include "ui/graph/link_item.h"
#include "ui/graph/pill.h"

namespace headrace::ui {
namespace {

constexpr int kPortRow = 20;
constexpr double kPortRadius = 5;
constexpr double kPortReach = 13;

}  // namespace

StageItem::StageItem(GraphStage stage)
    : stage_(std::move(stage)), icon_(stage_icon(stage_.type, stage_.role)) {
  setFlags(ItemIsMovable | ItemIsSelectable | ItemSendsGeometryChanges);
  setCacheMode(DeviceCoordinateCache);
  setPos(stage_.position.x, stage_.position.y);
  setZValue(1);
}

void StageItem::set_marks(Marks marks) {
  if (marks == marks_) return;
  marks_ = std::move(marks);
  setToolTip(plain_tip(marks_.problems.join('\n')));
  setOpacity(marks_.faded ? 0.45 : 1);
  update();
}

QRectF StageItem::body() const {
  return {0, 0, kWidth,
          kHeadHeight +
              (has_named_ports() ? 4.0 + kPortRow * static_cast<double>(stage_.ports.size()) : 0)};
}

QRectF StageItem::boundingRect() const { return body().adjusted(-10, -11, 12, 11); }

QPointF StageItem::input_position() const { return pos() + QPointF(0, kHeadHeight / 2.0); }

QPointF StageItem::port_position(const std::string& port) const {
  const auto found = std::ranges::find(stage_.ports, port);
  if (found == stage_.ports.end()) return pos() + QPointF(kWidth - 22, body().bottom());
  const auto row = static_cast<double>(found - stage_.ports.begin());
  return pos() + QPointF(kWidth, has_named_ports() ? kHeadHeight + kPortRow * (row + 0.5)
                                                   : kHeadHeight / 2.0);
}

std::string StageItem::port_at(QPointF point) const {
  std::vector<std::string> ports = stage_.ports;
  if (stage_.has_events) ports.push_back(stage_.name + ".events");
  const auto distance = [&](const std::string& port) {
    return QLineF(port_position(port), point).length();
  };
  const auto nearest = std::ranges::min_element(ports, {}, distance);
  return nearest != ports.end() && distance(*nearest) <= kPortReach ? *nearest : "";
}

QVariant StageItem::itemChange(GraphicsItemChange change, const QVariant& value) {
  if (change == ItemPositionHasChanged) {
    for (LinkItem* link : links) link->follow_stages();
  }
  return QGraphicsItem::itemChange(change, value);
}

void StageItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/,
                      QWidget* /*widget*/) {
  const Theme& colours = theme();
  painter->setPen(isSelected() ? QPen(colours.accent, 2.2) : QPen(colours.border, 1.2));
  painter->setBrush(colours.surface);
  painter->drawRoundedRect(body(), 8, 8);
  icon_.paint(painter, QRect(11, 10, 32, 32));

  const auto write = [&](const std::string& text, int top, int size, QFont::Weight weight,
                         const QColor& ink) {
    QFont font = painter->font();
    font.setPixelSize(size);
    font.setWeight(weight);
    painter->setFont(font);
    painter->setPen(ink);
    const QRect area(51, top, kWidth - 59, 18);
    painter->drawText(area, Qt::AlignVCenter,
                      painter->fontMetrics().elidedText(qt(text), Qt::ElideMiddle, area.width()));
  };
  write(stage_.name, 8, 13, QFont::DemiBold, colours.text);
  write(stage_.type, 26, 11, QFont::Normal, colours.muted);
  paint_ports(*painter);
  if (!marks_.problems.isEmpty()) {
    paint_pill(*painter, {kWidth - 8, 0}, QString("! %1").arg(marks_.problems.size()),
               colours.surface, colours.warning, colours.surface);
  }
  if (!marks_.errors.isEmpty()) {
    paint_pill(*painter, {kWidth / 2.0 - 10, body().bottom()}, marks_.errors, colours.surface,
               colours.danger, colours.surface);
  }
}

void StageItem::paint_ports(QPainter& painter) const {
  const Theme& colours = theme();
  painter.setBrush(colours.surface);
  painter.setPen(QPen(colours.muted, 1.4));
  if (stage_.role != "origin")
    painter.drawEllipse(input_position() - pos(), kPortRadius, kPortRadius);
  if (stage_.has_events)
    painter.drawEllipse(port_position("") - pos(), kPortRadius - 1.5, kPortRadius - 1.5);
  for (const std::string& port : stage_.ports) {
    const QPointF centre = port_position(port) - pos();
    painter.setPen(colours.text);
    if (has_named_ports()) {
      const QString name = painter.fontMetrics().elidedText(qt(port.substr(stage_.name.size() + 1)),
                                                            Qt::ElideRight, kWidth - 24);
      painter.drawText(QRectF(0, centre.y() - 9, kWidth - 12, 18),
                       Qt::AlignRight | Qt::AlignVCenter, name);
    }
    painter.setPen(QPen(colours.surface, 1.4));
    painter.setBrush(colours.of_role(stage_.role));
    painter.drawEllipse(centre, kPortRadius + 1, kPortRadius + 1);
  }
}

}  // namespace headrace::ui
