#include "ui/graph/graph_commands.h"

#include <QClipboard>
#include <QGuiApplication>

#include "ui/base/qt_text.h"
#include "ui/model/yaml_text.h"

namespace headrace::ui {
namespace {

Point snapped(QPointF point) { return {qRound(point.x() / 5) * 5, qRound(point.y() / 5) * 5}; }

Point corner_for(QPointF centre) {
  return snapped(centre - QPointF(StageItem::kWidth, StageItem::kHeadHeight) / 2);
}

}  // namespace

void GraphCommands::refuse(const std::string& why) const { Q_EMIT document_.notice(qt(why), true); }

// Stages that were placed automatically must not jump when the graph changes.
void GraphCommands::edit(const QString& title, const std::function<void(Json&)>& change) {
  document_.edit(title, [&](Json& tree) {
    for (const GraphStage& stage : document_.graph().stages)
      place_stage(tree, stage.name, stage.position);
    change(tree);
  });
}

void GraphCommands::drop_stage(const std::string& type, QPointF centre) {
  const LinkItem* below = scene_.link_at(centre);
  add(type, corner_for(centre), "", below != nullptr ? std::optional(below->link()) : std::nullopt);
}

void GraphCommands::add_stage(const std::string& type, QPointF centre) {
  const Graph& graph = document_.graph();
  const std::set<Link> links = scene_.selected_links();
  const GraphStage* selected = graph.find(scene_.focus().stage);
  if (!scene_.focus().port.empty())
    return add(type, corner_for(scene_.link(*links.begin())->middle()), "", *links.begin());
  if (selected == nullptr) return add(type, graph.free_place(corner_for(centre)), "", std::nullopt);
  const std::string open = graph.open_port(selected->name);
  add(type, graph.free_place({selected->position.x + Graph::kColumnWidth, selected->position.y}),
      open.empty() && !selected->ports.empty() ? selected->ports[0] : open, std::nullopt);
}

void GraphCommands::add(const std::string& type, Point position, const std::string& after,
                        const std::optional<Link>& within) {
  const Json& declared = stage_type(document_.catalogue(), type);
  const Graph& graph = document_.graph();
  if (declared.is_null()) return;
  const std::string role = declared.at("role");
  if (role == "origin" && std::ranges::contains(graph.stages, role, &GraphStage::role))
    return refuse("A pipeline has one origin.");
  if (within && role != "processor") return refuse("Only a processor can go within a link.");

  std::string name;
  edit(QObject::tr("add %1").arg(qt(type)), [&](Json& tree) {
    if (within) {
      // Makes room, by moving what follows to the right.
      position.x =
          std::max(position.x, graph.find(within->from())->position.x + Graph::kColumnWidth);
      const int edge = graph.find(within->to)->position.x;
      const int shift = std::max(position.x + Graph::kColumnWidth - edge, 0);
      for (const GraphStage& stage : graph.stages) {
        if (stage.position.x >= edge)
          place_stage(tree, stage.name, {stage.position.x + shift, stage.position.y});
      }
    }
    name = ui::add_stage(tree, declared, position);
    if (!after.empty() && role != "origin") add_link(tree, {after, name});
    if (!within) return;
    remove_link(tree, *within);
    add_link(tree, {within->port, name});
    add_link(tree, {Graph(tree, document_.catalogue()).find(name)->ports.at(0), within->to});
  });
  scene_.select({name});
}

void GraphCommands::link(const Link& link) {
  const std::string why = document_.graph().refusal(link);
  if (!why.empty()) return refuse(why);
  edit(QObject::tr("link to %1").arg(qt(link.to)), [&](Json& tree) { add_link(tree, link); });
}

void GraphCommands::remove_selection() {
  if (scene_.selectedItems().isEmpty()) return;
  edit(QObject::tr("delete"), [&](Json& tree) {
    for (const Link& link : scene_.selected_links()) remove_link(tree, link);
    remove_stages(tree, scene_.selected_stages());
  });
}

void GraphCommands::copy_selection() const {
  const std::set<std::string> names = scene_.selected_stages();
  if (names.empty()) return;
  QGuiApplication::clipboard()->setText(
      qt(rewrite("", copy_stages(document_.tree(), document_.graph(), names))));
}

void GraphCommands::paste() {
  const Json copied =
      parse_tree(QGuiApplication::clipboard()->text().toStdString()).value_or(Json());
  const Graph as_copied(copied, document_.catalogue());
  if (as_copied.stages.empty()) return refuse("The clipboard holds no stages.");
  const Point first = as_copied.stages[0].position;
  std::set<std::string> names;
  edit(QObject::tr("paste"), [&](Json& tree) {
    names =
        paste_stages(tree, copied, as_copied, {0, document_.graph().free_place(first).y - first.y});
  });
  scene_.select(names);
}

void GraphCommands::commit_positions(QPoint shift) {
  std::map<std::string, Point> moved;
  for (const std::string& name : scene_.selected_stages()) {
    const StageItem& item = *scene_.stage(name);
    const QPointF place = item.pos() + shift;
    if (place != QPointF(item.stage().position.x, item.stage().position.y))
      moved[name] = snapped(place);
  }
  if (moved.empty()) return;
  edit(QObject::tr("move"), [&](Json& tree) {
    for (const auto& [name, place] : moved) place_stage(tree, name, place);
  });
}

void GraphCommands::arrange() {
  edit(QObject::tr("arrange"), [&](Json& tree) {
    for (const auto& [name, place] : document_.graph().arranged()) place_stage(tree, name, place);
  });
}

}  // namespace headrace::ui
