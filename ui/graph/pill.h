#pragma once

#include <QPainter>

namespace headrace::ui {

// A few characters on a rounded ground.
inline void paint_pill(QPainter& painter, QPointF centre, const QString& text, const QColor& ink,
                       const QColor& ground, const QColor& edge) {
  QFont font = painter.font();
  font.setPixelSize(11);
  painter.setFont(font);
  QRectF area(0, 0, std::max(18, painter.fontMetrics().horizontalAdvance(text) + 11), 18);
  area.moveCenter(centre);
  painter.setPen(QPen(edge, 1.2));
  painter.setBrush(ground);
  painter.drawRoundedRect(area, 9, 9);
  painter.setPen(ink);
  painter.drawText(area, Qt::AlignCenter, text);
}

}  // namespace headrace::ui
