#include "ui/window/start_page.h"

#include <QAction>
#include <QDir>
#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>
#include <QSettings>
#include <QVBoxLayout>

#include "daemon/supervisor/pipeline_record.h"
#include "ui/base/qt_text.h"
#include "ui/base/widgets.h"
#include "ui/model/tree.h"
#include "ui/model/yaml_text.h"

namespace headrace::ui {
namespace {

constexpr const char* kRecent = "recent";
constexpr int kMostRecent = 12;

QByteArray content_of(const QString& path) {
  QFile file(path);
  return file.open(QFile::ReadOnly) ? file.readAll() : QByteArray();
}

// As a daemon last left it, without starting one for each folder.
QString last_state(const QFileInfo& file) {
  try {
    const auto record = daemon::PipelineRecord::load(
        (file.path() + "/.headrace/" + file.completeBaseName()).toStdString());
    return record.wanted            ? "started"
           : record.history.empty() ? "not run yet"
                                    : text_of(record.history[0].at("outcome"));
  } catch (const std::exception&) {
    return "unknown";
  }
}

}  // namespace

StartPage::StartPage(const QList<QAction*>& actions) {
  auto* buttons = new QHBoxLayout;
  for (QAction* action : actions) {
    auto* button = new QPushButton(action->text());
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    connect(action, &QAction::enabledChanged, button, &QPushButton::setEnabled);
    buttons->addWidget(button);
  }
  buttons->addStretch();
  pipelines_->setObjectName("recent");
  pipelines_->setHeaderLabels({tr("Pipeline"), tr("State"), tr("Where")});
  examples_->setHeaderLabels(
      {tr("Example"), tr("Double-click to copy one to a folder, with its data")});
  for (QTreeWidget* list : {pipelines_, examples_}) {
    list->setRootIsDecorated(false);
    list->setColumnWidth(0, 220);
    list->setStyleSheet("QTreeView::item { padding: 5px; }");
  }
  for (const QFileInfo& file : QDir(":/examples").entryInfoList({"*.yaml"})) {
    const Json tree = parse_tree(content_of(file.filePath()).toStdString()).value_or(Json());
    examples_->addTopLevelItem(
        new QTreeWidgetItem({file.completeBaseName(), qt(text_at(tree, {"title"}))}));
  }
  connect(pipelines_, &QTreeWidget::itemActivated, this,
          [this](QTreeWidgetItem* item) { Q_EMIT chosen(item->data(0, Qt::UserRole).toString()); });
  connect(examples_, &QTreeWidget::itemActivated, this,
          [this](QTreeWidgetItem* item) { copy_example(item->text(0)); });

  auto* column = new QVBoxLayout;
  column->setSpacing(10);
  column->addWidget(plain_label("Headrace", "title"));
  column->addWidget(
      plain_label(tr("Draw a pipeline, preview real records through it, and run it."), "muted"));
  column->addLayout(buttons);
  column->addWidget(pipelines_, 3);
  column->addWidget(examples_, 2);
  column->addStretch(2);
  auto* page = new QHBoxLayout(this);
  page->setContentsMargins(0, 48, 0, 48);
  page->addStretch(1);
  page->addLayout(column, 3);
  page->addStretch(1);
}

void StartPage::add_row(const QString& pipeline, const QString& name, const QString& state,
                        const QString& where) {
  (new QTreeWidgetItem(pipelines_, {name, state, where}))->setData(0, Qt::UserRole, pipeline);
}

void StartPage::refresh(Connection* remote) {
  pipelines_->clear();
  examples_->setVisible(remote == nullptr);
  if (remote == nullptr) {
    for (const QString& path : QSettings().value(kRecent).toStringList()) {
      if (const QFileInfo file(path); file.exists())
        add_row(path, file.completeBaseName(), last_state(file), file.path());
    }
    pipelines_->setVisible(pipelines_->topLevelItemCount() > 0);
    return;
  }
  remote->get("/api/v1/pipelines", this, [this, where = remote->location()](const Reply& reply) {
    if (!reply.ok()) return add_row("", tr("No connection"), "", qt(reply.error()));
    for (const Json& status : reply.body)
      add_row(text_of(status.at("name")), text_of(status.at("name")), text_of(status.at("state")),
              where);
  });
}

void StartPage::remember(const QString& file) {
  QStringList files = QStringList{file} + QSettings().value(kRecent).toStringList();
  files.removeDuplicates();
  QSettings().setValue(kRecent, files.mid(0, kMostRecent));
}

void StartPage::copy_example(const QString& name) {
  const QString folder =
      QFileDialog::getExistingDirectory(this, tr("Choose a folder for the example and its data"));
  if (folder.isEmpty()) return;
  QDir(folder).mkdir("in");
  for (const QString& file : {name + ".yaml", QString("in/trips.csv")}) {
    QFile copy(folder + '/' + file);
    if (copy.exists() || (copy.open(QFile::WriteOnly | QFile::NewOnly) &&
                          copy.write(content_of(":/examples/" + file)) > 0))
      continue;
    QMessageBox::warning(
        this, tr("Example"),
        plain_tip(tr("Cannot write %1: %2").arg(copy.fileName(), copy.errorString())));
    return;
  }
  Q_EMIT chosen(folder + '/' + name + ".yaml");
}

}  // namespace headrace::ui
