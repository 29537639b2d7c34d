#include "ui/window/import_dialog.h"

#include <QDialogButtonBox>
#include <QFile>
#include <QVBoxLayout>

#include "daemon/protocol/api_error.h"
#include "ui/base/qt_text.h"
#include "ui/base/widgets.h"

namespace headrace::ui {

ImportDialog::ImportDialog(PipelineDocument& document, const QString& export_file, QWidget* parent)
    : QDialog(parent), summary_(paragraph(tr("Reading the export…"), "")) {
  setWindowTitle(tr("Import"));
  setAttribute(Qt::WA_DeleteOnClose);
  resize(720, 420);
  summary_->setObjectName("import summary");
  report_->setObjectName("import report");
  report_->setReadOnly(true);
  QLabel* caution = paragraph(
      tr("Importing previews the pipeline, which reads its origin and runs its scripts. Nothing is "
         "saved until you save."));
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  import_ = buttons->addButton(tr("Import"), QDialogButtonBox::AcceptRole);
  import_->setObjectName("import");
  import_->setEnabled(false);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(buttons, &QDialogButtonBox::accepted, this, [this, &document] {
    if (!document.is_loaded()) return;
    document.set_source(tr("import"), yaml_);
    accept();
  });
  auto* column = new QVBoxLayout(this);
  for (QWidget* part : std::initializer_list<QWidget*>{summary_, report_, caution, buttons})
    column->addWidget(part);

  QFile file(export_file);
  if (!file.open(QFile::ReadOnly)) {
    show_result({.body = {{"error", file.errorString().toStdString()}}});
  } else if (std::cmp_greater(file.size(), daemon::kMaxBodyBytes)) {
    show_result(
        {.body = {{"error", "the file is too large for the daemon; use `headrace import`"}}});
  } else {
    document.connection().call("POST", "/api/v1/import", {{"export", file.readAll().toStdString()}},
                               this, [this](const Reply& reply) { show_result(reply); });
  }
}

void ImportDialog::show_result(const Reply& reply) {
  if (!reply.ok()) return summary_->setText(tr("It cannot be imported: %1").arg(qt(reply.error())));
  yaml_ = reply.body.at("yaml");
  const std::size_t losses = reply.body.at("losses").size();
  summary_->setText(losses == 0 ? tr("Everything is carried over.")
                                : tr("Not everything can be carried over."));
  QStringList lines;
  for (const auto& [key, title] :
       {std::pair("losses", tr("Not carried over")), std::pair("notes", tr("Notes"))}) {
    if (reply.body.at(key).empty()) continue;
    lines << title;
    for (const Json& item : reply.body[key]) lines << "• " + text_of(item);
    lines << "";
  }
  report_->setPlainText(lines.join('\n'));
  import_->setEnabled(true);
}

}  // namespace headrace::ui
