#include "ui/panels/preview_panel.h"

#include <QActionGroup>
#include <QHeaderView>
#include <QInputDialog>
#include <QMenu>
#include <QScrollBar>
#include <QSplitter>
#include <QToolButton>
#include <QVBoxLayout>

#include "ui/base/qt_text.h"
#include "ui/base/widgets.h"
#include "ui/panels/save_case_dialog.h"

namespace headrace::ui {

PreviewPanel::PreviewPanel(Workspace& workspace)
    : workspace_(workspace), rows_(workspace.preview), caption_(plain_label("")) {
  set_up(input_, tr("Input"), output_);
  set_up(output_, tr("Output"), input_);
  auto* sides = new QSplitter;
  sides->setHandleWidth(1);
  sides->addWidget(input_.column);
  sides->addWidget(output_.column);
  sides->setSizes({420, 580});
  QBoxLayout* layout = flush_layout(this, QBoxLayout::TopToBottom);
  layout->addLayout(make_bar());
  layout->addWidget(sides, 1);
  connect(&workspace.preview, &LivePreview::updated, this, &PreviewPanel::reload);
  connect(&rows_, &PreviewRows::arrived, this, [this](const Json& rows, bool is_first) {
    if (is_first) {
      shows_result_ = !rows.empty() && rows[0].at("inputs").empty() &&
                      !workspace_.preview.is_in_sample(rows[0]);
      show_caption();
    }
    show_chosen();
  });
}

void PreviewPanel::set_up(Side& side, const QString& title, Side& other) {
  QTableView& table = *side.table;
  table.setObjectName(title.toLower());
  table.setModel(&side.model);
  table.setFrameShape(QFrame::NoFrame);
  table.setWordWrap(false);
  table.setTabKeyNavigation(false);
  table.setSelectionBehavior(QTableView::SelectRows);
  table.setSelectionMode(QTableView::SingleSelection);
  table.setHorizontalScrollMode(QTableView::ScrollPerPixel);
  table.setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  table.horizontalHeader()->setHighlightSections(false);
  table.horizontalHeader()->setStretchLastSection(true);
  table.horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
  table.horizontalHeader()->setFixedHeight(2 * fontMetrics().lineSpacing() + 8);
  table.verticalHeader()->setDefaultSectionSize(fontMetrics().lineSpacing() + 7);
  table.verticalHeader()->setFixedWidth(fontMetrics().horizontalAdvance("100000") + 6);
  connect(table.verticalScrollBar(), &QScrollBar::valueChanged, other.table->verticalScrollBar(),
          &QScrollBar::setValue);
  connect(table.selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [this](const QModelIndex& now) { choose(now.row()); });
  connect(&side.model, &PreviewTable::modelReset, &table, [&table, &model = side.model] {
    for (int column = 0; column < model.columnCount({}); ++column) {
      const int characters = model.headerData(column, Qt::Horizontal, Qt::UserRole).toInt();
      table.setColumnWidth(column, 16 + characters * table.fontMetrics().horizontalAdvance('0'));
    }
  });
  side.views->addWidget(side.table);
  side.views->addWidget(side.tree);

  QLabel* heading = plain_label(title, "heading");
  heading->setIndent(8);
  heading->setFixedHeight(fontMetrics().lineSpacing() + 8);
  QBoxLayout* layout = flush_layout(side.column, QBoxLayout::TopToBottom);
  layout->addWidget(heading);
  layout->addWidget(side.views);
}

QLayout* PreviewPanel::make_bar() {
  auto* as_tree = new QCheckBox(tr("Tree"));
  as_tree->setToolTip(tr("Shows the selected record as a tree"));
  connect(as_tree, &QCheckBox::toggled, this, [this](bool on) {
    for (Side* side : {&input_, &output_}) side->views->setCurrentIndex(on ? 1 : 0);
    if (on) choose(std::max(chosen_, 0));
  });
  only_rejected_->setObjectName("only rejected");
  connect(only_rejected_, &QCheckBox::toggled, this, [this] {
    choose(-1);
    reload();
  });
  caption_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  caption_->setObjectName("preview caption");
  auto* save_case = new QToolButton;
  save_case->setText(tr("Save as case…"));
  save_case->setObjectName("save as case");
  save_case->setToolTip(tr("Keeps these records and their results, for headrace test"));
  connect(save_case, &QToolButton::clicked, this,
          [this] { (new SaveCaseDialog(workspace_, shown_stage_, this))->open(); });
  auto* bar = new QHBoxLayout;
  bar->setContentsMargins(8, 3, 4, 1);
  bar->setSpacing(10);
  bar->addWidget(caption_, 1);
  for (QWidget* control :
       std::initializer_list<QWidget*>{only_rejected_, as_tree, make_sample_menu(), save_case})
    bar->addWidget(control);
  return bar;
}

QWidget* PreviewPanel::make_sample_menu() {
  LivePreview* preview = &workspace_.preview;
  auto* button = new QToolButton;
  auto* menu = new QMenu(button);
  auto* sizes = new QActionGroup(menu);
  for (const int records : {10, 100, 1000, 10'000, 100'000}) {
    QAction* size =
        sizes->addAction(menu->addAction(tr("%1 records").arg(count_text(records)),
                                         [=] { preview->set_option("records", records); }));
    size->setCheckable(true);
    size->setChecked(preview->option("records") == records);
  }
  menu->addSeparator();
  menu->addAction(tr("Use pasted text…"), this, [this, preview] {
    const QString text = QInputDialog::getMultiLineText(
        this, tr("Sample"), tr("Input in the origin's format:"), text_of(preview->option("text")));
    if (!text.isEmpty()) preview->set_option("text", text.toStdString());
  });
  menu->addAction(tr("Read the origin again, and drop edits"), [preview] { preview->resample(); });
  menu->addAction(tr("Show masked values"),
                  [preview](bool on) { preview->set_option("reveal", on); })
      ->setCheckable(true);
  button->setText(tr("Sample ▾"));
  button->setMenu(menu);
  button->setPopupMode(QToolButton::InstantPopup);
  return button;
}

void PreviewPanel::show_focus(const Focus& focus) {
  focus_ = focus;
  choose(-1);
  reload();
}

void PreviewPanel::reload() {
  const Graph& graph = workspace_.document.graph();
  const GraphStage* stage =
      graph.find(focus_.port.empty() ? focus_.stage : Link{focus_.port}.from());
  const auto origin = std::ranges::find(graph.stages, "origin", &GraphStage::role);
  if (stage == nullptr && origin != graph.stages.end()) stage = &*origin;
  shown_stage_ = stage != nullptr ? stage->name : "";
  input_.model.role = output_.model.role = stage != nullptr ? stage->role : "origin";
  input_.model.ports = graph.ports_into(shown_stage_);
  output_.model.ports =
      stage == nullptr || stage->role == "destination" ? input_.model.ports : stage->ports;
  rows_.load(shown_stage_, only_rejected_->isChecked(), output_.table->rowAt(0));
  show_caption();
}

void PreviewPanel::show_caption() {
  input_.column->setVisible(input_.model.role != "origin" && !shows_result_);
  const std::string& name = shown_stage_;
  const Json& result = workspace_.preview.result();
  const Json& counts = value_at(result, {"stages", name});
  const auto count = [&](const char* key) { return count_text(counts.at(key)); };
  if (result.contains("failure")) {
    caption_->setText(text_of(result["failure"]));
  } else if (counts.is_null()) {
    caption_->setText(tr("Records show here once the origin is set up."));
  } else if (counts.at("in") == 0) {
    caption_->setText(
        tr("%1: no records yet. It needs input, and settings without problems.").arg(qt(name)));
  } else if (shows_result_) {
    caption_->setText(tr("%1: %2 in, %3 out at the end of the sample, %4 rejected")
                          .arg(qt(name), count("in"), count("out"), count("errors")));
  } else {
    caption_->setText(
        tr("%1: %2 in, %3 out, %4 rejected, %5 dropped")
            .arg(qt(name), count("in"), count("out"), count("errors"), count("dropped")));
  }
  caption_->setToolTip(plain_tip(caption_->text()));
}

void PreviewPanel::choose(int row) {
  if (std::exchange(chosen_, row) == row) return;
  for (Side* side : {&input_, &output_}) {
    if (row < 0) side->table->selectionModel()->clear();
    if (row >= 0 && side->table->currentIndex().row() != row) side->table->selectRow(row);
  }
  show_chosen();
}

void PreviewPanel::show_chosen() {
  const Json row = chosen_ < 0 ? Json() : rows_.at(chosen_);
  if (row.is_null() && chosen_ >= 0 && chosen_ < rows_.count())
    return;  // Its page is out of sight.
  workspace_.preview.select(row);
  for (Side* side : {&input_, &output_}) {
    side->tree->clear();
    side->tree->types = workspace_.preview.types_on(side->model.ports);
  }
  const Json& outputs = value_at(row, {"outputs"});
  for (const Json& input : value_at(row, {"inputs"}))
    input_.tree->add("", input, value_at(outputs, {"0", "changes"}));
  for (const Json& output : outputs)
    output_.tree->add(outputs.size() > 1 ? text_of(output.at("link")) : "", output.at("record"),
                      output.at("changes"));
  for (const Json& error : value_at(row, {"errors"}))
    output_.tree->add("✕ " + text_of(error.at("message")), {});
}

}  // namespace headrace::ui
