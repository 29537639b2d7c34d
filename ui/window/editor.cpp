// How the editor's panels are laid out, and follow one another.
#include "ui/window/editor.h"

#include <QScrollBar>
#include <QSplitter>
#include <QTextBlock>
#include <QVBoxLayout>

#include "ui/base/qt_text.h"
#include "ui/forms/code_edit.h"
#include "ui/panels/preview_panel.h"
#include "ui/panels/run_panels.h"
#include "ui/panels/stage_library.h"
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
  auto* column = new QVBoxLayout(canvas);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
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
  tabs_->addTab(make_problems(), tr("Problems"));
  tabs_->addTab(make_monitor_panel(workspace_), tr("Monitor"));
  tabs_->addTab(make_errors_panel(workspace_), tr("Errors"));
  tabs_->addTab(make_alerts_panel(workspace_), tr("Alerts"));
  tabs_->addTab(make_log_panel(workspace_), tr("Log"));
  tabs_->addTab(make_yaml(), tr("YAML"));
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

QWidget* Editor::make_problems() {
  auto* list = new QListWidget;
  list->setObjectName("problems");
  list->setFrameShape(QFrame::NoFrame);
  list->setWordWrap(true);
  list->setSpacing(3);
  connect(&workspace_.preview, &LivePreview::updated, list, [this, list] {
    list->clear();
    for (const Json& problem : workspace_.preview.problems()) {
      const QString owner = text_of(problem.at("setting")).section('/', 1, 1);
      list->addItem(QString("%1: %2\n%3")
                        .arg(owner.isEmpty() ? tr("line %1").arg(problem.value("line", 1)) : owner,
                             text_of(problem.at("message")), text_of(problem.at("hint")))
                        .trimmed());
    }
  });
  for (const auto signal : {&QListWidget::itemClicked, &QListWidget::itemActivated}) {
    connect(list, signal, this, [this, list](QListWidgetItem* item) {
      go_to(workspace_.preview.problems().at(list->row(item)));
    });
  }
  return list;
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
    auto* text = static_cast<CodeEdit*>(tabs_->widget(kYaml));
    text->setTextCursor(
        QTextCursor(text->document()->findBlockByNumber(problem.value("line", 1) - 1)));
    return text->setFocus();
  } else {
    scene.select({});
  }
  properties_->focus_setting(problem.at("setting"));
}

QWidget* Editor::make_yaml() {
  auto* text = new CodeEdit(CodeEdit::Language::Yaml, "");
  text->setObjectName("yaml");
  text->setFrameShape(QFrame::NoFrame);
  // Only while it is in sight, since colouring a long file takes time.
  const auto catch_up = [this, text] {
    const QString source = qt(workspace_.document.source()).remove('\r');
    if (tabs_->currentWidget() != text || text->toPlainText() == source) return;
    const QSignalBlocker quiet(text);
    const int scrolled = text->verticalScrollBar()->value();
    text->setPlainText(source);
    text->verticalScrollBar()->setValue(scrolled);
  };
  connect(tabs_, &QTabWidget::currentChanged, text, catch_up);
  connect(&workspace_.document, &PipelineDocument::changed, text, catch_up);
  connect(text->document(), &QTextDocument::contentsChange, text,
          [this, text](int /*at*/, int removed, int added) {
            if (text->signalsBlocked() || removed + added == 0 || !workspace_.document.is_loaded())
              return;
            const bool has_crlf = workspace_.document.source().contains("\r\n");
            workspace_.document.set_source(
                tr("edit the YAML"),
                text->toPlainText().replace('\n', has_crlf ? "\r\n" : "\n").toStdString(), text);
          });
  connect(&workspace_.preview, &LivePreview::updated, text, [this, text] {
    const Json& line = value_at(workspace_.preview.problems(), {"0", "line"});
    text->mark_line(line.is_number() ? line.get<int>() : 0);
  });
  return text;
}

}  // namespace headrace::ui
