// How the editor's panels are laid out, and follow one another.
#include "ui/window/editor.h"

#include <QSplitter>

#include "ui/base/qt_text.h"
#include "ui/base/widgets.h"
#include "ui/panels/preview_panel.h"
#include "ui/panels/problems_panel.h"
#include "ui/panels/run_panels.h"
#include "ui/panels/stage_library.h"
#include "ui/panels/yaml_panel.h"
#include "ui/window/hints.h"

namespace headrace::ui {
namespace {

enum Tab : std::uint8_t { kPreview, kProblems, kMonitor, kErrors, kAlerts, kLog, kYaml };

QSplitter* split(Qt::Orientation orientation, QWidget* first, QWidget* second,
                 const QList<int>& sizes, int stretching) {
  auto* splitter = new QSplitter(orientation);
  splitter->setHandleWidth(1);
  splitter->setChildrenCollapsible(false);
  splitter->addWidget(first);
  splitter->addWidget(second);
  splitter->setStretchFactor(0, stretching != 1 ? 1 : 0);
  splitter->setStretchFactor(1, stretching != 0 ? 1 : 0);
  splitter->setSizes(sizes);
  return splitter;
}

}  // namespace

Editor::Editor(Workspace& workspace)
    : workspace_(workspace),
      view_(new GraphView(workspace)),
      properties_(new PropertiesPanel(workspace)) {
  setWindowFlags(Qt::Widget);
  auto* library = new StageLibrary(workspace.document);
  auto* canvas = new QWidget;
  QBoxLayout* column = flush_layout(canvas, QBoxLayout::TopToBottom);
  column->addWidget(new HintBar(workspace));
  column->addWidget(view_, 1);
  setCentralWidget(split(Qt::Vertical, split(Qt::Horizontal, canvas, library, {1090, 190}, 0),
                         split(Qt::Horizontal, properties_, make_tabs(), {480, 800}, -1),
                         {380, 360}, -1));
  add_actions();

  GraphScene& scene = view_->graph_scene();
  connect(&scene, &GraphScene::focus_changed, this, [this](const Focus& focus) {
    properties_->show_focus(focus);
    static_cast<PreviewPanel*>(tabs_->widget(kPreview))->show_focus(focus);
    for (const std::string& rule :
         focus.port.empty() ? Path() : rules_on(workspace_.document, focus.port)) {
      if (!workspace_.run.alert_of(rule).is_null()) tabs_->setCurrentIndex(kAlerts);
    }
  });
  connect(properties_, &PropertiesPanel::stage_renamed, this,
          [&scene](const std::string& name) { scene.select({name}); });
  connect(view_, &GraphView::settings_wanted, this, [this] { properties_->focus_setting(""); });
  connect(view_, &GraphView::typed, library, &StageLibrary::start_search);
  connect(library, &StageLibrary::chosen, view_, &GraphView::add_stage);
  connect(library, &StageLibrary::cancelled, view_, qOverload<>(&QWidget::setFocus));
  connect(&workspace.preview, &LivePreview::updated, this, &Editor::count_in_tabs);
  connect(&workspace.run, &LiveRun::updated, this, [this, was_active = false]() mutable {
    count_in_tabs();
    const bool is_active = workspace_.run.is_active();
    if (!std::exchange(was_active, is_active) && is_active && tabs_->currentIndex() <= kProblems)
      tabs_->setCurrentIndex(kMonitor);
  });
  setFocusProxy(view_);
}

QWidget* Editor::make_tabs() {
  tabs_->setObjectName("panels");
  tabs_->setDocumentMode(true);
  tabs_->addTab(new PreviewPanel(workspace_), tr("Preview"));
  tabs_->addTab(
      make_problems_panel(workspace_.preview, [this](const Json& problem) { go_to(problem); }),
      tr("Problems"));
  tabs_->addTab(make_monitor_panel(workspace_), tr("Monitor"));
  tabs_->addTab(make_errors_panel(workspace_), tr("Errors"));
  tabs_->addTab(make_alerts_panel(workspace_), tr("Alerts"));
  tabs_->addTab(make_log_panel(workspace_), tr("Log"));
  tabs_->addTab(new YamlPanel(workspace_), tr("YAML"));
  return tabs_;
}

void Editor::count_in_tabs() {
  const auto title = [this](Tab tab, const QString& name, const Json& count) {
    tabs_->setTabText(tab, count.is_number() && count > 0
                               ? QString("%1 (%2)").arg(name, count_text(count))
                               : name);
  };
  title(kProblems, tr("Problems"), workspace_.preview.problems().size());
  title(kErrors, tr("Errors"), value_at(workspace_.run.latest("status"), {"errors"}));
  title(kAlerts, tr("Alerts"), workspace_.run.latest("alerts").size());
}

void Editor::go_to(const Json& problem) {
  const PipelineDocument& document = workspace_.document;
  const QStringList steps = text_of(problem.at("setting")).split('/');
  const std::string owner = steps.value(1).toStdString();
  GraphScene& scene = view_->graph_scene();
  const auto link = std::ranges::find_if(document.graph().links, [&](const Link& candidate) {
    return std::ranges::contains(rules_on(document, candidate.port), owner);
  });
  if (steps[0] == "stages" && scene.stage(owner) != nullptr) {
    scene.select({owner});
    view_->ensureVisible(scene.stage(owner));
  } else if (steps[0] == "rules" && link != document.graph().links.end()) {
    scene.select({}, {*link});
  } else if (steps[0].isEmpty() || steps[0] == "rules") {
    tabs_->setCurrentIndex(kYaml);
    return static_cast<YamlPanel*>(tabs_->widget(kYaml))->go_to_line(problem.value("line", 1));
  } else {
    scene.select({});
  }
  properties_->focus_setting(problem.at("setting"));
}

}  // namespace headrace::ui
