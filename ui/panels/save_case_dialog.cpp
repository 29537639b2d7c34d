#include "ui/panels/save_case_dialog.h"

#include <QDialogButtonBox>
#include <QFormLayout>

#include "ui/base/qt_text.h"
#include "ui/base/widgets.h"

namespace headrace::ui {

SaveCaseDialog::SaveCaseDialog(Workspace& workspace, std::string stage, QWidget* parent)
    : QDialog(parent),
      workspace_(workspace),
      stage_(std::move(stage)),
      refusal_(paragraph("", "problem")) {
  setWindowTitle(tr("Save as case"));
  setAttribute(Qt::WA_DeleteOnClose);
  setMinimumWidth(460);
  name_->setObjectName("case name");
  name_->setPlaceholderText(tr("What it shows"));
  keep_masked_->setObjectName("keep masked");
  refusal_->setObjectName("case refusal");
  offer_rows();
  const GraphStage* shown = workspace.document.graph().find(stage_);
  const bool is_processor = shown != nullptr && shown->role == "processor";
  with_stage_->setText(tr("Also expect the output of %1").arg(plain_caption(qt(stage_))));
  with_stage_->setChecked(is_processor);
  QLabel* about = paragraph(
      tr("The case expects what the destinations get, and the errors. It goes in a file beside the "
         "pipeline. Masked fields get made-up values there; all others are written as they are."));

  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel);
  save_ = buttons->button(QDialogButtonBox::Save);
  save_->setObjectName("save case");
  connect(buttons, &QDialogButtonBox::accepted, this, &SaveCaseDialog::save);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  auto* form = new QFormLayout(this);
  form->addRow(about);
  form->addRow(tr("Name"), name_);
  form->addRow(tr("Input"), rows_);
  for (QWidget* row : std::initializer_list<QWidget*>{with_stage_, keep_masked_, refusal_, buttons})
    form->addRow(row);
  with_stage_->setVisible(is_processor);
}

// Each choice holds its first row, and the one after its last.
void SaveCaseDialog::offer_rows() {
  if (const Json& selected = workspace_.preview.selected();
      workspace_.preview.is_in_sample(selected)) {
    const int row = selected.at("row");
    rows_->addItem(tr("The selected record"), QVariantList{row, row + 1});
  }
  const Json& rows = value_at(workspace_.preview.result(), {"rows"});
  const int all = rows.is_number() ? rows.get<int>() : 0;
  for (const int count : {10, 100}) {
    const bool is_all = count >= all;
    rows_->addItem(is_all ? tr("The whole sample") : tr("The first %1 records").arg(count),
                   QVariantList{0, std::min(count, all)});
    if (is_all) break;
  }
}

Json SaveCaseDialog::request() const {
  Json rows = Json::array();
  const QVariantList ends = rows_->currentData().toList();
  for (int row = ends[0].toInt(); row < ends[1].toInt(); ++row) rows.push_back(row);
  return {{"name", name_->text().trimmed().toStdString()},
          {"rows", std::move(rows)},
          {"stages", with_stage_->isChecked() ? Json::array({stage_}) : Json::array()},
          {"keep_masked", keep_masked_->isChecked()}};
}

void SaveCaseDialog::save() {
  save_->setEnabled(false);
  workspace_.preview.save_case(request(), this, [this](const Reply& reply) {
    save_->setEnabled(true);
    if (!reply.ok()) return refusal_->setText(tr("Not saved: %1").arg(qt(reply.error())).left(600));
    const Json& saved = reply.body;
    QString news = tr("Saved in %1. Records: %2")
                       .arg(text_of(saved.at("file")), count_text(saved.at("records")));
    if (saved.at("made_up") > 0)
      news += tr("; with made-up values: %1").arg(count_text(saved["made_up"]));
    if (saved.at("left_out") > 0)
      news += tr("; rows left out: %1").arg(count_text(saved["left_out"]));
    Q_EMIT workspace_.document.notice(news + '.', false);
    accept();
  });
}

}  // namespace headrace::ui
