#pragma once

#include <optional>

#include "ui/graph/graph_scene.h"

namespace headrace::ui {

// What users do to the graph, by mouse or by key. Each is one step of undo.
class GraphCommands {
 public:
  GraphCommands(PipelineDocument& document, GraphScene& scene)
      : document_(document), scene_(scene) {}

  // With its middle at `centre`; within the link there, if there is one.
  void drop_stage(const std::string& type, QPointF centre);
  // After the selected stage or within the selected link, or else at `centre`.
  void add_stage(const std::string& type, QPointF centre);
  void link(const Link& link);
  void remove_selection();
  void copy_selection() const;
  void paste();
  // Saves where the stages now stand, moved further by `shift` if selected.
  void commit_positions(QPoint shift = {});
  void arrange();

 private:
  void add(const std::string& type, Point position, const std::string& after,
           const std::optional<Link>& within);
  void refuse(const std::string& why) const;
  void edit(const QString& title, const std::function<void(Json&)>& change);

  PipelineDocument& document_;
  GraphScene& scene_;
};

}  // namespace headrace::ui
