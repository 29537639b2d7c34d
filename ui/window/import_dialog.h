#pragma once

#include <QDialog>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>

#include "ui/backend/pipeline_document.h"

namespace headrace::ui {

// Shows what the daemon makes of a Data Collector export, and what it cannot carry over. If that
// is accepted, it becomes the document's text. It deletes itself once it is closed.
class ImportDialog : public QDialog {
 public:
  ImportDialog(PipelineDocument& document, const QString& export_file, QWidget* parent);

 private:
  void show_result(const Reply& reply);

  QLabel* summary_;
  QPlainTextEdit* report_ = new QPlainTextEdit;
  QPushButton* import_;
  std::string yaml_;
};

}  // namespace headrace::ui
