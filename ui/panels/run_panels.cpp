#include "ui/panels/run_panels.h"

#include <QListWidget>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSplitter>
#include <QVBoxLayout>

#include "ui/base/qt_text.h"
#include "ui/base/theme.h"
#include "ui/base/widgets.h"
#include "ui/panels/record_tree.h"

namespace headrace::ui {
namespace {

// A list of what the daemon reports, the records of the selected entry, and one button.
class Browser final : public QWidget {
 public:
  struct Content {
    std::string what;  // As `LiveRun::latest` takes it.
    QString explanation;
    QString button;
    std::function<QString(const Json&)> describe;
    std::function<void(const Json&, RecordTree&)> show;
    std::function<void(const Json&)> act;
  };

  Browser(LiveRun& run, Content given) : content_(std::move(given)) {
    list_->setObjectName(qt(content_.what));
    list_->setFrameShape(QFrame::NoFrame);
    list_->setWordWrap(true);
    list_->setSpacing(2);
    auto* sides = new QSplitter;
    sides->setHandleWidth(1);
    sides->addWidget(list_);
    sides->addWidget(records_);
    auto* button = new QPushButton(content_.button);
    button->setObjectName(content_.button);
    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(8, 4, 8, 4);
    QLabel* explanation = plain_label(content_.explanation, "muted");
    explanation->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    bar->addWidget(explanation, 1);
    bar->addWidget(button);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addLayout(bar);
    layout->addWidget(sides, 1);

    connect(button, &QPushButton::clicked, this, [this] { content_.act(selected()); });
    connect(list_, &QListWidget::currentRowChanged, this, [this] {
      records_->clear();
      if (!selected().is_null()) content_.show(selected(), *records_);
    });
    connect(&run, &LiveRun::updated, this, [this, &run](const std::string& what) {
      if (what != content_.what) return;
      const auto kept = std::ranges::find(run.latest(what), selected());
      const int row = kept != run.latest(what).end()
                          ? static_cast<int>(kept - run.latest(what).begin())
                          : std::max(list_->currentRow(), 0);
      list_->clear();
      entries_ = run.latest(what);
      for (const Json& entry : entries_) list_->addItem(content_.describe(entry));
      list_->setCurrentRow(std::min(row, list_->count() - 1));
    });
  }

 private:
  const Json& selected() const { return value_at(entries_, {std::to_string(list_->currentRow())}); }

  Content content_;
  Json entries_ = Json::array();
  QListWidget* list_ = new QListWidget;
  RecordTree* records_ = new RecordTree;
};

}  // namespace

QWidget* make_errors_panel(Workspace& workspace) {
  return new Browser(
      workspace.run,
      {.what = "errors",
       .explanation = QObject::tr(
           "The latest error records. After a fix, Replay sends all kept ones through again."),
       .button = QObject::tr("Replay"),
       .describe =
           [](const Json& error) {
             return QString("%1: %2\n%3")
                 .arg(text_of(error.at("stage")), text_of(error.at("message")),
                      text_of(error.at("source")).section('/', -1));
           },
       .show = [](const Json& error, RecordTree& tree) { tree.add("", error.at("record")); },
       .act = [&run = workspace.run](const Json& /*error*/) { run.replay(); }});
}

QWidget* make_alerts_panel(Workspace& workspace) {
  return new Browser(
      workspace.run,
      {.what = "alerts",
       .explanation = QObject::tr("Alerts, with records that matched. Click a link to add a rule."),
       .button = QObject::tr("Dismiss"),
       .describe =
           [](const Json& alert) {
             return QObject::tr("%1\n%2, %3 matching")
                 .arg(text_of(alert.at("text")), text_of(alert.at("rule")),
                      count_text(alert.at("matches")));
           },
       .show =
           [](const Json& alert, RecordTree& tree) {
             for (const Json& sample : alert.at("samples"))
               tree.add(QObject::tr("Match %1").arg(tree.topLevelItemCount() + 1), sample);
           },
       .act =
           [&run = workspace.run](const Json& alert) {
             if (!alert.is_null()) run.dismiss(alert.at("rule"));
           }});
}

QWidget* make_log_panel(Workspace& workspace) {
  auto* text = new QPlainTextEdit;
  text->setReadOnly(true);
  text->setFont(code_font());
  text->setFrameShape(QFrame::NoFrame);
  text->setMaximumBlockCount(5000);
  const auto append = [text](const QString& when, const Json& line) {
    const QString about = text_of(line.at("about"));
    text->appendPlainText(
        QString("%1 %2 %3")
            .arg(when, text_of(line.at("level")).leftJustified(7),
                 (about.isEmpty() ? "" : about + ": ") + text_of(line.at("message"))));
  };
  QObject::connect(&workspace.run, &LiveRun::logged, text, [append](const Json& lines) {
    for (const Json& line : lines) append(text_of(line.at("time")).mid(11, 8), line);
  });
  QObject::connect(&workspace.preview, &LivePreview::updated, text,
                   [append, &preview = workspace.preview, last = Json()]() mutable {
                     const Json& lines = value_at(preview.result(), {"log"});
                     if (std::exchange(last, lines) == lines) return;
                     for (const Json& line : lines) append("preview ", line);
                   });
  return text;
}

}  // namespace headrace::ui
