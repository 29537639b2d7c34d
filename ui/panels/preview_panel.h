#pragma once

#include <QCheckBox>
#include <QLabel>
#include <QStackedWidget>
#include <QTableView>

#include "ui/backend/workspace.h"
#include "ui/panels/preview_table.h"
#include "ui/panels/record_tree.h"

namespace headrace::ui {

// A stage's input beside its output, on the sample.
class PreviewPanel : public QWidget {
 public:
  explicit PreviewPanel(Workspace& workspace);

  void show_focus(const Focus& focus);

 private:
  struct Side {
    Side(PreviewRows& rows, bool is_output) : model(rows, is_output) {}

    PreviewTable model;
    QWidget* column = new QWidget;
    QStackedWidget* views = new QStackedWidget;
    QTableView* table = new QTableView;
    RecordTree* tree = new RecordTree;
  };

  QLayout* make_bar();
  QWidget* make_sample_menu();
  void set_up(Side& side, const QString& title, Side& other);
  void reload();
  void show_caption();
  void choose(int row);
  void show_chosen();

  Workspace& workspace_;
  Focus focus_;
  std::string shown_stage_;
  PreviewRows rows_;
  Side input_{rows_, false};
  Side output_{rows_, true};
  QLabel* caption_;
  QCheckBox* only_rejected_ = new QCheckBox(tr("Rejected only"));
  int chosen_ = -1;
  bool shows_result_ = false;  // Of a stage that holds records, so no row has an input of its own.
};

}  // namespace headrace::ui
