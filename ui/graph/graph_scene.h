#pragma once

#include <QGraphicsScene>
#include <map>

#include "ui/backend/workspace.h"
#include "ui/graph/link_item.h"
#include "ui/graph/stage_item.h"

namespace headrace::ui {

// Draws a document's graph, with the problems, counts and alerts that the daemon reports.
class GraphScene : public QGraphicsScene {
  Q_OBJECT

 public:
  GraphScene(Workspace& workspace, QObject* parent);
  GraphScene(const GraphScene&) = delete;
  GraphScene& operator=(const GraphScene&) = delete;
  ~GraphScene() override;

  // Null if there is none.
  StageItem* stage(const std::string& name) const;
  LinkItem* link(const Link& link) const;
  StageItem* stage_at(QPointF point) const;
  LinkItem* link_at(QPointF point) const;

  std::set<std::string> selected_stages() const;
  std::set<Link> selected_links() const;
  void select(const std::set<std::string>& stages, const std::set<Link>& links = {});
  const Focus& focus() const { return focus_; }

 Q_SIGNALS:
  void focus_changed(const headrace::ui::Focus& focus);

 private:
  void rebuild();
  void refresh_marks();
  void update_focus();

  Workspace& workspace_;
  std::map<std::string, StageItem*> stages_;
  std::map<Link, LinkItem*> links_;
  Focus focus_;
  bool rearranging_ = false;
};

}  // namespace headrace::ui
