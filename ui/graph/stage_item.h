#pragma once

#include <QGraphicsItem>
#include <QIcon>
#include <vector>

#include "ui/model/graph.h"

namespace headrace::ui {

class LinkItem;

class StageItem final : public QGraphicsItem {
 public:
  static constexpr int kWidth = 170;
  static constexpr int kHeadHeight = 52;

  // Badges and emphasis, which change without the pipeline changing.
  struct Marks {
    QStringList problems;
    QString errors;
    bool faded = false;

    bool operator==(const Marks&) const = default;
  };

  explicit StageItem(GraphStage stage);

  const GraphStage& stage() const { return stage_; }
  void set_marks(Marks marks);

  // In the scene.
  QPointF input_position() const;
  QPointF port_position(const std::string& port) const;
  // The output near a point of the scene, or nothing.
  std::string port_at(QPointF point) const;

  QRectF boundingRect() const override;
  void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

  std::vector<LinkItem*> links;

 protected:
  QVariant itemChange(GraphicsItemChange change, const QVariant& value) override;

 private:
  bool has_named_ports() const { return stage_.ports.size() > 1; }
  QRectF body() const;
  void paint_ports(QPainter& painter) const;

  GraphStage stage_;
  QIcon icon_;
  Marks marks_;
};

}  // namespace headrace::ui
