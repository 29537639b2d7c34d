#pragma once

#include <QLabel>
#include <QPushButton>
#include <QTimer>

#include "ui/backend/workspace.h"

namespace headrace::ui {

// One line above the canvas: the next step, or for a while, why something was refused.
class HintBar : public QWidget {
 public:
  explicit HintBar(Workspace& workspace);

 private:
  QString next_step() const;
  void refresh();
  void say(const QString& text, bool is_refusal);

  Workspace& workspace_;
  QLabel* label_;
  QPushButton* keep_mine_ = new QPushButton(tr("Keep my edits"));
  QPushButton* take_theirs_ = new QPushButton(tr("Load the file"));
  QTimer notice_timer_;
};

}  // namespace headrace::ui
