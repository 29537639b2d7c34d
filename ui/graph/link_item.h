#pragma once

#include <QGraphicsItem>

#include "ui/model/graph.h"

namespace headrace::ui {

class StageItem;

QPainterPath link_curve(QPointF from, QPointF to);

// A link, with a marker for its rules in the middle.
class LinkItem final : public QGraphicsItem {
 public:
  enum class Rules : std::uint8_t { None, Active, Alert };

  struct Marks {
    QString figure;
    Rules rules = Rules::None;
    bool on_route = false;

    bool operator==(const Marks&) const = default;
  };

  LinkItem(Link link, StageItem& from, StageItem& to);

  const Link& link() const { return link_; }
  const Marks& marks() const { return marks_; }
  void set_marks(Marks marks);
  QPointF middle() const { return middle_; }
  void follow_stages();

  QRectF boundingRect() const override { return bounds_; }
  QPainterPath shape() const override;
  void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

 private:
  Link link_;
  StageItem& from_;
  StageItem& to_;
  Marks marks_;
  QPainterPath curve_;
  QPointF middle_;
  QRectF bounds_;
};

}  // namespace headrace::ui
