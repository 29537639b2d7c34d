#include "ui/graph/graph_scene.h"

#include "ui/base/qt_text.h"

namespace headrace::ui {
namespace {

template <typename Item>
Item* item_at(const QGraphicsScene& scene, QPointF point) {
  for (QGraphicsItem* item : scene.items(point)) {
    if (auto* found = dynamic_cast<Item*>(item)) return found;
  }
  return nullptr;
}

}  // namespace

GraphScene::GraphScene(Workspace& workspace, QObject* parent)
    : QGraphicsScene(parent), workspace_(workspace) {
  setItemIndexMethod(NoIndex);  // Keeping an index costs more than it saves while items move.
  connect(&workspace.document, &PipelineDocument::changed, this, &GraphScene::rebuild);
  connect(&workspace.preview, &LivePreview::updated, this, &GraphScene::refresh_marks);
  connect(&workspace.preview, &LivePreview::selection_changed, this, &GraphScene::refresh_marks);
  connect(&workspace.run, &LiveRun::updated, this, &GraphScene::refresh_marks);
  connect(this, &QGraphicsScene::selectionChanged, this, &GraphScene::update_focus);
}

GraphScene::~GraphScene() { disconnect(); }

StageItem* GraphScene::stage(const std::string& name) const {
  return stages_.contains(name) ? stages_.at(name) : nullptr;
}
LinkItem* GraphScene::link(const Link& link) const {
  return links_.contains(link) ? links_.at(link) : nullptr;
}
StageItem* GraphScene::stage_at(QPointF point) const { return item_at<StageItem>(*this, point); }
LinkItem* GraphScene::link_at(QPointF point) const { return item_at<LinkItem>(*this, point); }

std::set<std::string> GraphScene::selected_stages() const {
  std::set<std::string> names;
  for (const auto& [name, item] : stages_) {
    if (item->isSelected()) names.insert(name);
  }
  return names;
}

std::set<Link> GraphScene::selected_links() const {
  std::set<Link> links;
  for (const auto& [link, item] : links_) {
    if (item->isSelected()) links.insert(link);
  }
  return links;
}

void GraphScene::select(const std::set<std::string>& stages, const std::set<Link>& links) {
  rearranging_ = true;
  for (const auto& [name, item] : stages_) item->setSelected(stages.contains(name));
  for (const auto& [link, item] : links_) item->setSelected(links.contains(link));
  rearranging_ = false;
  update_focus();
}

void GraphScene::update_focus() {
  if (rearranging_) return;
  const std::set<std::string> stages = selected_stages();
  const std::set<Link> links = selected_links();
  Focus focus;
  if (stages.size() == 1) focus.stage = *stages.begin();
  if (stages.empty() && links.size() == 1) focus.port = links.begin()->port;
  if (std::exchange(focus_, focus) != focus) Q_EMIT focus_changed(focus);
}

void GraphScene::rebuild() {
  const std::set<std::string> stages = selected_stages();
  const std::set<Link> links = selected_links();
  rearranging_ = true;
  stages_.clear();
  links_.clear();
  clear();
  const Graph& graph = workspace_.document.graph();
  for (const GraphStage& stage : graph.stages) addItem(stages_[stage.name] = new StageItem(stage));
  for (const Link& link : graph.links) {
    if (!links_.contains(link))
      addItem(links_[link] = new LinkItem(link, *stages_.at(link.from()), *stages_.at(link.to)));
  }
  // Room to pan in every direction.
  setSceneRect(sceneRect() | itemsBoundingRect().adjusted(-4000, -4000, 4000, 4000));
  refresh_marks();
  select(stages, links);
}

void GraphScene::refresh_marks() {
  const LivePreview& preview = workspace_.preview;
  const bool is_live = workspace_.run.is_active();
  const Json& figures = is_live ? workspace_.run.latest("metrics") : preview.result();
  const Json& route = value_at(preview.selected(), {"route"});
  const auto is_on_route = [&](const Link& link) {
    return !is_live && std::ranges::contains(route, Json(link.port));
  };

  std::set<std::string> reached;
  for (const auto& [link, item] : links_) {
    LinkItem::Marks marks{.on_route = is_on_route(link)};
    if (marks.on_route) reached.insert({link.from(), link.to});
    if (const Json& figure = value_at(figures, {"links", link.port}); !figure.is_null()) {
      marks.figure =
          is_live ? count_text(figure.at("rate")) + "/s" : count_text(figure.at("records"));
    }
    for (const std::string& rule : rules_on(workspace_.document, link.port)) {
      marks.rules =
          std::max(marks.rules, workspace_.run.alert_of(rule).is_null() ? LinkItem::Rules::Active
                                                                        : LinkItem::Rules::Alert);
    }
    item->set_marks(marks);
  }
  for (const auto& [name, item] : stages_) {
    StageItem::Marks marks{.faded = !reached.empty() && !reached.contains(name)};
    for (const Json& problem : problems_under(preview, {"stages", name}))
      marks.problems << text_of(problem.at("message"));
    const Json& errors = value_at(figures, {"stages", name, "errors"});
    if (errors.is_number() && errors > 0) marks.errors = tr("%1 rejected").arg(count_text(errors));
    item->set_marks(marks);
  }
}

}  // namespace headrace::ui
