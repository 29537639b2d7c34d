// The editor's commands, with their keys, menus and tool bar.
#include <QMessageBox>
#include <QToolBar>

#include "ui/base/qt_text.h"
#include "ui/base/theme.h"
#include "ui/base/widgets.h"
#include "ui/window/editor.h"

namespace headrace::ui {

QAction* Editor::action(const QString& text, const QString& icon_name, const QKeySequence& keys,
                        const std::function<void()>& act) {
  auto* added = new QAction(icon_name.isEmpty() ? QIcon() : icon(icon_name), text, this);
  added->setObjectName(text);
  added->setShortcut(keys);
  added->setToolTip(keys.isEmpty()
                        ? text
                        : QString("%1 (%2)").arg(text, keys.toString(QKeySequence::NativeText)));
  connect(added, &QAction::triggered, this, act);
  addAction(added);
  return added;
}

// Their keys work only while the canvas has the focus, and leave the forms' editors theirs.
QList<QAction*> Editor::canvas_actions() {
  GraphCommands& commands = view_->commands();
  const QList<QAction*> actions{
      action(tr("Cut"), "", QKeySequence::Cut,
             [&commands] {
               commands.copy_selection();
               commands.remove_selection();
             }),
      action(tr("Copy"), "", QKeySequence::Copy, [&commands] { commands.copy_selection(); }),
      action(tr("Paste"), "", QKeySequence::Paste, [&commands] { commands.paste(); }),
      action(tr("Delete"), "", QKeySequence::Delete, [&commands] { commands.remove_selection(); }),
      action(tr("Select all"), "", QKeySequence::SelectAll,
             [this] {
               std::set<std::string> names;
               for (const GraphStage& stage : workspace_.document.graph().stages)
                 names.insert(stage.name);
               view_->graph_scene().select(names);
             }),
      action(tr("Link to…"), "", Qt::CTRL | Qt::Key_L, [this] { view_->offer_links(); }),
      action(tr("Select a link…"), "", Qt::CTRL | Qt::Key_K, [this] { view_->offer_rules(); })};
  for (QAction* each : actions) {
    removeAction(each);
    each->setShortcutContext(Qt::WidgetShortcut);
  }
  view_->addActions(actions);
  return actions;
}

QList<QAction*> Editor::run_actions() {
  LiveRun& run = workspace_.run;
  const auto start = [this, &run](const std::string& mode) {
    finish_editing();
    run.start(mode);
  };
  QAction* stop = action(tr("Stop"), "stop", Qt::SHIFT | Qt::Key_F5, [&run] { run.stop(); });
  const QList<QAction*> actions{
      action(tr("Start"), "start", Qt::Key_F5, [start] { start(""); }),
      action(tr("Run once"), "once", Qt::CTRL | Qt::Key_F5, [start] { start("once"); }), stop,
      action(tr("Reset"), "reset", {}, [this, &run] {
        const QString question = tr(
            "Forget what was read? The next run reads everything again, and earlier output stays.");
        if (QMessageBox::question(this, tr("Reset"), question) == QMessageBox::Yes) run.reset();
      })};
  const auto enable = [actions, stop, &run] {
    for (QAction* each : actions) each->setEnabled((each == stop) == run.is_active());
  };
  enable();
  connect(&run, &LiveRun::updated, this, enable);
  return actions;
}

QWidget* Editor::make_state_label() {
  QLabel* label = plain_label("", "heading");
  label->setContentsMargins(6, 0, 6, 0);
  label->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  const auto refresh = [this, label] {
    const PipelineDocument& document = workspace_.document;
    const std::string title = text_at(document.tree(), {"title"});
    label->setText(QString("%1  ·  %2%3")
                       .arg(qt(title.empty() ? document.name() : title).left(50),
                            qt(workspace_.run.state()),
                            document.is_modified() ? tr("  ·  unsaved") : ""));
  };
  connect(&workspace_.document, &PipelineDocument::save_state_changed, label, refresh);
  connect(&workspace_.run, &LiveRun::updated, label, refresh);
  return label;
}

void Editor::add_actions() {
  QUndoStack& history = workspace_.document.undo_stack();
  QAction* save = action(tr("Save"), "save", QKeySequence::Save, [this] {
    finish_editing();
    workspace_.document.save();
  });
  QAction* undo = action(tr("Undo"), "undo", QKeySequence::Undo, [&history] { history.undo(); });
  QAction* redo =
      action(tr("Redo"), "redo", Qt::CTRL | Qt::SHIFT | Qt::Key_Z, [&history] { history.redo(); });
  for (QAction* each : {undo, redo}) each->setEnabled(false);
  connect(&history, &QUndoStack::canUndoChanged, undo, &QAction::setEnabled);
  connect(&history, &QUndoStack::canRedoChanged, redo, &QAction::setEnabled);
  QAction* fit = action(tr("Fit"), "fit", Qt::CTRL | Qt::Key_0, [this] { view_->fit(); });
  QAction* arrange = action(tr("Arrange"), "layout", Qt::CTRL | Qt::Key_R, [this] {
    view_->commands().arrange();
    view_->fit();
  });
  QList<QAction*> views{
      fit, arrange,
      action(tr("Zoom in"), "", Qt::CTRL | Qt::Key_Equal, [this] { view_->zoom(1.25); }),
      action(tr("Zoom out"), "", QKeySequence::ZoomOut, [this] { view_->zoom(0.8); }),
      action(tr("Go to the canvas"), "", Qt::Key_F6, [this] { view_->setFocus(); })};
  for (int tab = 0; tab < tabs_->count(); ++tab) {
    views << action(tabs_->tabText(tab), "", QKeySequence(QString("Alt+%1").arg(tab + 1)),
                    [this, tab] {
                      tabs_->setCurrentIndex(tab);
                      tabs_->currentWidget()->setFocus();
                    });
  }
  const QList<QAction*> running = run_actions();
  menus_ = {{tr("&File"), {save}},
            {tr("&Edit"), QList{undo, redo} + canvas_actions()},
            {tr("&View"), views},
            {tr("&Run"), running}};

  QToolBar* bar = addToolBar(tr("Tools"));
  bar->setMovable(false);
  bar->setContextMenuPolicy(Qt::PreventContextMenu);
  bar->setIconSize({17, 17});
  bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  bar->addWidget(make_state_label());
  bar->addActions({save, undo, redo, arrange, fit});
  bar->addSeparator();
  bar->addActions(running);
}

}  // namespace headrace::ui
