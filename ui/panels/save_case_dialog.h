#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "ui/backend/workspace.h"

namespace headrace::ui {

// Asks what to keep of the preview, and has the daemon add that to the pipeline's test cases.
// It deletes itself once it is closed.
class SaveCaseDialog : public QDialog {
 public:
  // `stage` is the one whose records are in sight.
  SaveCaseDialog(Workspace& workspace, std::string stage, QWidget* parent);

 private:
  void offer_rows();
  Json request() const;
  void save();

  Workspace& workspace_;
  std::string stage_;
  QLineEdit* name_ = new QLineEdit;
  QComboBox* rows_ = new QComboBox;
  QCheckBox* with_stage_ = new QCheckBox;
  QCheckBox* keep_masked_ = new QCheckBox(tr("Write the real values of masked fields"));
  QLabel* refusal_;
  QPushButton* save_;
};

}  // namespace headrace::ui
