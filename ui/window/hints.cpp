#include "ui/window/hints.h"

#include <QStyle>

#include "ui/base/qt_text.h"
#include "ui/base/widgets.h"

namespace headrace::ui {

HintBar::HintBar(Workspace& workspace) : workspace_(workspace), label_(plain_label("", "hint")) {
  label_->setObjectName("hint");
  label_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  QBoxLayout* layout = flush_layout(this, QBoxLayout::LeftToRight);
  layout->addWidget(label_, 1);
  for (QPushButton* button : {keep_mine_, take_theirs_}) {
    layout->addWidget(button);
    connect(button, &QPushButton::clicked, this,
            [this, button] { workspace_.document.resolve_conflict(button == keep_mine_); });
  }

  notice_timer_.setSingleShot(true);
  notice_timer_.callOnTimeout(this, &HintBar::refresh);
  const auto notice = [this](const QString& text, bool is_refusal) {
    say(text, is_refusal);
    notice_timer_.start(6000);
  };
  connect(&workspace.document, &PipelineDocument::notice, this, notice);
  connect(&workspace.run, &LiveRun::refused, this,
          [notice](const QString& why) { notice(why, true); });
  connect(&workspace.document, &PipelineDocument::changed, &notice_timer_, &QTimer::stop);
  connect(&workspace.document, &PipelineDocument::save_state_changed, this, &HintBar::refresh);
  connect(&workspace.preview, &LivePreview::updated, this, &HintBar::refresh);
  connect(&workspace.run, &LiveRun::updated, this, &HintBar::refresh);
  refresh();
}

QString HintBar::next_step() const {
  const Graph& graph = workspace_.document.graph();
  const Json& status = workspace_.run.latest("status");
  if (!workspace_.document.is_loaded()) return tr("Opening…");
  if (!workspace_.document.is_editable())
    return tr("The file is not valid YAML. Mend it in the YAML tab.");
  if (!std::ranges::contains(graph.stages, "origin", &GraphStage::role)) {
    return tr(
        "Start with an origin: drag directory from the library onto the canvas, or just type its "
        "name.");
  }
  for (const Json& problem : workspace_.preview.problems()) {
    const QStringList setting = text_of(problem.at("setting")).split('/');
    if (setting.size() < 3) continue;
    if (setting[2] == "inputs")
      return tr("Link %1: drag from another stage's output dot onto it.").arg(setting[1]);
    return tr("Next, in %1: %2.").arg(setting[1], text_of(problem.at("message")));
  }
  if (const std::string port = graph.open_port(); !port.empty()) {
    return tr("Next, send %1 somewhere: add a processor or a destination, and drag from the dot to "
              "it.")
        .arg(qt(port));
  }
  if (!workspace_.preview.problems().empty())
    return text_of(workspace_.preview.problems()[0].at("message"));
  if (status.contains("reason"))
    return tr("The pipeline is %1: %2").arg(text_of(status["state"]), text_of(status["reason"]));
  if (workspace_.run.is_active())
    return tr("The pipeline is %1. Saving a change hands it over at a checkpoint.")
        .arg(text_of(status["state"]));
  if (workspace_.run.state() == "finished") {
    const auto count = [&](const char* key) { return count_text(value_at(status, {key})); };
    return tr("The run has finished: %1 read, %2 written, %3 rejected. The next reads only what is "
              "new.")
        .arg(count("read"), count("written"), count("errors"));
  }
  return tr("Ready. Select a stage to preview it, click a link to add a rule, or press Start.");
}

void HintBar::say(const QString& text, bool is_refusal) {
  label_->setText(text);
  label_->setToolTip(plain_tip(text));
  label_->setProperty("style", is_refusal ? "refusal" : "hint");
  style()->polish(label_);
}

void HintBar::refresh() {
  const bool conflict = workspace_.document.has_conflict();
  keep_mine_->setVisible(conflict);
  take_theirs_->setVisible(conflict);
  if (conflict) return say(tr("The file was changed outside, and you have unsaved edits."), true);
  if (!notice_timer_.isActive()) say(next_step(), false);
}

}  // namespace headrace::ui
