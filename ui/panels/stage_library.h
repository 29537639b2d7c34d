#pragma once

#include <QLineEdit>
#include <QListWidget>

#include "ui/backend/pipeline_document.h"

namespace headrace::ui {

// The stage types, to search and to drag onto the canvas.
class StageLibrary : public QWidget {
  Q_OBJECT

 public:
  explicit StageLibrary(PipelineDocument& document);

  void start_search(const QString& text);

 Q_SIGNALS:
  void chosen(const std::string& type);
  void cancelled();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void fill();
  void choose(const QListWidgetItem* item);

  PipelineDocument& document_;
  QLineEdit* search_;
  QListWidget* list_;
};

}  // namespace headrace::ui
