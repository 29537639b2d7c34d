#include "ui/window/main_window.h"

#include <QApplication>
#include <QCloseEvent>
#include <QFileDialog>
#include <QFileInfo>
#include <QInputDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QSettings>
#include <QSyntaxHighlighter>

#include "ui/base/qt_text.h"
#include "ui/base/theme.h"
#include "ui/window/import_dialog.h"

namespace headrace::ui {

MainWindow::MainWindow(std::optional<daemon::Endpoint> remote)
    : remote_(remote ? std::make_shared<Connection>(std::move(*remote)) : nullptr),
      start_page_(new StartPage({create_, open_, import_})) {
  resize(1280, 800);
  setWindowIcon(stage_icon("stream_selector", "processor"));
  pages_->addWidget(start_page_);
  setCentralWidget(pages_);
  qApp->installEventFilter(this);

  create_->setShortcut(QKeySequence::New);
  open_->setShortcut(QKeySequence::Open);
  open_->setEnabled(!remote_);
  home_->setShortcut(Qt::CTRL | Qt::Key_W);
  dark_->setCheckable(true);
  connect(start_page_, &StartPage::chosen, this, &MainWindow::open);
  connect(create_, &QAction::triggered, this,
          [this] { open(ask_for_pipeline(create_->text(), "pipeline")); });
  connect(import_, &QAction::triggered, this, &MainWindow::choose_export);
  connect(open_, &QAction::triggered, this,
          [this] { open(QFileDialog::getOpenFileName(this, {}, {}, tr("Pipelines (*.yaml)"))); });
  connect(home_, &QAction::triggered, this, [this] { leave([this] { show_page(); }); });
  connect(dark_, &QAction::triggered, this, [this](bool dark) {
    QSettings().setValue("dark", dark);
    set_dark(dark);
  });
  set_dark(QSettings().value("dark", palette().window().color().lightness() < 128).toBool());
  show_page();
}

MainWindow::~MainWindow() {
  // The views refer to the workspace, and so do those whose deletion is only scheduled.
  editor_.reset();
  QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
}

void MainWindow::set_dark(bool dark) {
  dark_->setChecked(dark);
  apply_theme(dark);
  if (!editor_) return;
  for (QSyntaxHighlighter* highlighter : editor_->findChildren<QSyntaxHighlighter*>())
    highlighter->rehighlight();
  Q_EMIT workspace_->document.changed(nullptr);
}

bool MainWindow::eventFilter(QObject* watched, QEvent* event) {
  // Scrolling a form must not change the choice that passes under the pointer.
  if (event->type() == QEvent::Wheel && watched->inherits("QComboBox")) {
    event->ignore();
    return true;
  }
  // A line editor would keep undo and redo for its own text, but the document's undo covers that.
  if (event->type() != QEvent::ShortcutOverride || !editor_) return false;
  const auto* key = static_cast<QKeyEvent*>(event);
  return (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo)) &&
         editor_->isAncestorOf(qobject_cast<QWidget*>(watched));
}

QString MainWindow::ask_for_pipeline(const QString& title, const QString& suggestion) {
  if (remote_) return QInputDialog::getText(this, title, tr("Name:"));
  const QString file =
      QFileDialog::getSaveFileName(this, title, suggestion + ".yaml", tr("Pipelines (*.yaml)"),
                                   nullptr, QFileDialog::DontConfirmOverwrite);
  return file.isEmpty() || file.endsWith(".yaml") ? file : file + ".yaml";
}

void MainWindow::choose_export() {
  const QString file =
      QFileDialog::getOpenFileName(this, import_->text(), {}, tr("Exports (*.json)"));
  if (file.isEmpty()) return;
  import_into(ask_for_pipeline(tr("Name the new pipeline"), QFileInfo(file).baseName()), file);
}

void MainWindow::import_into(const QString& pipeline, const QString& export_file) {
  open_then(pipeline, [this, export_file] {
    auto* dialog = new ImportDialog(workspace_->document, export_file, editor_.get());
    connect(dialog, &QDialog::accepted, &editor_->view(), &GraphView::fit, Qt::QueuedConnection);
    dialog->open();
  });
}

void MainWindow::open(const QString& pipeline) {
  open_then(pipeline, [] {});
}

void MainWindow::open_then(const QString& pipeline, const std::function<void()>& then) {
  if (pipeline.isEmpty()) return;
  const QFileInfo file(pipeline);
  if (!remote_ && file.suffix() != "yaml") {
    QMessageBox::warning(this, tr("Open"), tr("A pipeline's file name ends in .yaml."));
    return;
  }
  leave([this, pipeline, file, then] {
    workspace_ =
        remote_ ? std::make_unique<Workspace>(remote_, pipeline.toStdString())
                : std::make_unique<Workspace>(std::make_shared<Connection>(file.absolutePath()),
                                              file.completeBaseName().toStdString());
    if (!remote_) StartPage::remember(file.absoluteFilePath());
    editor_ = std::make_unique<Editor>(*workspace_);
    pages_->addWidget(editor_.get());
    show_page();
    then();
  });
}

void MainWindow::leave(const std::function<void()>& then) {
  if (editor_) editor_->finish_editing();
  if (workspace_ && workspace_->document.is_modified() &&
      workspace_->document.undo_stack().count() > 0) {
    const auto answer =
        QMessageBox::question(this, tr("Unsaved changes"), tr("Save the changes to this pipeline?"),
                              QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    if (answer == QMessageBox::Save)
      workspace_->document.save(
          [this, then] { QTimer::singleShot(0, this, [this, then] { leave(then); }); });
    if (answer != QMessageBox::Discard) return;
  }
  if (workspace_) workspace_->document.discard_draft();
  editor_.reset();
  QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  workspace_.reset();
  then();
}

void MainWindow::show_page() {
  for (QMenu* old : menuBar()->findChildren<QMenu*>()) old->deleteLater();
  menuBar()->clear();
  std::vector<std::pair<QString, QList<QAction*>>> menus{{tr("&File"), {}}, {tr("&View"), {}}};
  if (editor_) menus = editor_->menus();
  for (const auto& [title, actions] : menus) {
    QMenu* menu = menuBar()->addMenu(title);
    if (title == tr("&File")) menu->addActions({create_, open_, import_, home_});
    menu->addActions(actions);
    if (title == tr("&File"))
      menu->addAction(tr("Quit"), QKeySequence::Quit, this, &QWidget::close);
    if (title == tr("&View")) menu->addAction(dark_);
  }
  setWindowTitle(editor_ ? qt(workspace_->document.name()) + " – Headrace" : "Headrace");
  if (!editor_) start_page_->refresh(remote_.get());
  pages_->setCurrentWidget(editor_ ? static_cast<QWidget*>(editor_.get()) : start_page_);
  pages_->currentWidget()->setFocus();
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (!workspace_) return;
  event->ignore();
  leave([this] { QTimer::singleShot(0, this, &QWidget::close); });
}

}  // namespace headrace::ui
