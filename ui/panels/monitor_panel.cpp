#include <QChartView>
#include <QHeaderView>
#include <QLineSeries>
#include <QTreeWidget>
#include <QValueAxis>
#include <deque>

#include "daemon/client/counts.h"
#include "ui/base/qt_text.h"
#include "ui/base/theme.h"
#include "ui/base/widgets.h"
#include "ui/panels/run_panels.h"

namespace headrace::ui {
namespace {

constexpr int kSeconds = 60;

// Records a second over the last minute.
class ThroughputChart final : public QChartView {
 public:
  explicit ThroughputChart(LiveRun& run) : run_(run) {
    setRenderHint(QPainter::Antialiasing);
    setFrameShape(NoFrame);
    chart()->setMargins({4, 0, 8, 0});
    chart()->setBackgroundVisible(false);
    chart()->addAxis(seconds_, Qt::AlignBottom);
    chart()->addAxis(rate_, Qt::AlignLeft);
    seconds_->setRange(-kSeconds, 0);
    seconds_->setTickCount(3);
    seconds_->setLabelFormat("%d s");
    rate_->setLabelFormat("%d");
    for (const char* count : kCounts) {
      auto* line = new QLineSeries;
      line->setName(tr("%1/s").arg(count));
      chart()->addSeries(line);
      line->attachAxis(seconds_);
      line->attachAxis(rate_);
    }
    startTimer(1000);
  }

 protected:
  void timerEvent(QTimerEvent* /*event*/) override {
    Counts& now = totals_.emplace_back();
    for (std::size_t index = 0; index < kCounts.size(); ++index) {
      const Json& count = value_at(run_.latest("metrics"), {kCounts.at(index)});
      now.at(index) = count.is_number() ? count.get<double>() : 0;
    }
    if (totals_.size() > kSeconds + 2) totals_.pop_front();
    if (isVisible()) draw();
  }

  void showEvent(QShowEvent* /*event*/) override { draw(); }

 private:
  static constexpr std::array kCounts{"read", "written", "errors"};
  using Counts = std::array<double, kCounts.size()>;

  void draw() {
    const std::array colours{theme().accent, theme().success, theme().danger};
    double highest = 4;
    for (std::size_t index = 0; index < kCounts.size(); ++index) {
      QList<QPointF> points;
      for (std::size_t second = 1; second < totals_.size(); ++second) {
        // A new run counts from zero.
        const double rate =
            std::max(totals_[second].at(index) - totals_[second - 1].at(index), 0.0);
        points.append(
            {static_cast<double>(second + 1) - static_cast<double>(totals_.size()), rate});
        highest = std::max(highest, rate);
      }
      auto* line = static_cast<QLineSeries*>(chart()->series().at(static_cast<qsizetype>(index)));
      line->setPen(QPen(colours.at(index), 2, index == 1 ? Qt::DashLine : Qt::SolidLine));
      line->replace(points);
    }
    rate_->setRange(0, highest);
    rate_->applyNiceNumbers();
    chart()->legend()->setLabelColor(theme().text);
    for (QValueAxis* axis : {seconds_, rate_}) {
      axis->setLabelsColor(theme().muted);
      axis->setGridLineColor(theme().border);
      axis->setLinePenColor(theme().border);
    }
  }

  LiveRun& run_;
  QValueAxis* seconds_ = new QValueAxis;
  QValueAxis* rate_ = new QValueAxis;
  std::deque<Counts> totals_;
};

}  // namespace

QWidget* make_monitor_panel(Workspace& workspace) {
  auto* stages = new QTreeWidget;
  stages->setHeaderLabels({QObject::tr("Stage"), QObject::tr("In"), QObject::tr("Out"),
                           QObject::tr("Errors"), QObject::tr("Dropped")});
  stages->setRootIsDecorated(false);
  stages->setFrameShape(QFrame::NoFrame);
  stages->header()->setStretchLastSection(false);
  stages->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  stages->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  for (int column = 1; column < stages->columnCount(); ++column)
    stages->headerItem()->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
  QObject::connect(
      &workspace.run, &LiveRun::updated, stages,
      [stages, &run = workspace.run](const std::string& what) {
        if (what != "metrics") return;
        int row = 0;
        for (const auto& [name, figures] : run.latest("metrics").at("stages").items()) {
          QTreeWidgetItem* item = row < stages->topLevelItemCount() ? stages->topLevelItem(row)
                                                                    : new QTreeWidgetItem(stages);
          item->setText(0, qt(name));
          int column = 1;
          for (const char* count : {"in", "out", "errors", "dropped"}) {
            item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
            item->setText(column++, count_text(daemon::shown_count(figures, count)));
          }
          ++row;
        }
        while (stages->topLevelItemCount() > row) delete stages->topLevelItem(row);
      });

  auto* panel = new QWidget;
  QBoxLayout* layout = flush_layout(panel, QBoxLayout::LeftToRight);
  layout->addWidget(stages, 1);
  layout->addWidget(new ThroughputChart(workspace.run), 1);
  return panel;
}

}  // namespace headrace::ui
