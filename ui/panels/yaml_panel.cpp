#include "ui/panels/yaml_panel.h"

#include <QScrollBar>
#include <QTextBlock>

#include "ui/base/qt_text.h"

namespace headrace::ui {

YamlPanel::YamlPanel(Workspace& workspace)
    : CodeEdit(Language::Yaml, ""), pipeline_(workspace.document) {
  setObjectName("yaml");
  setFrameShape(QFrame::NoFrame);
  connect(&pipeline_, &PipelineDocument::changed, this, &YamlPanel::catch_up);
  connect(document(), &QTextDocument::contentsChange, this, [this] {
    // Colouring counts as a change too, and out of sight the text is stale.
    if (signalsBlocked() || !isVisible() || !pipeline_.is_loaded() ||
        text() == qt(pipeline_.source()).remove('\r'))
      return;
    const bool has_crlf = pipeline_.source().contains("\r\n");
    pipeline_.set_source(tr("edit the YAML"),
                         text().replace('\n', has_crlf ? "\r\n" : "\n").toStdString(), this);
  });
  connect(&workspace.preview, &LivePreview::updated, this, [this, &preview = workspace.preview] {
    const Json& line = value_at(preview.problems(), {"0", "line"});
    mark_line(line.is_number() ? line.get<int>() : 0);
  });
}

void YamlPanel::go_to_line(int line) {
  setTextCursor(QTextCursor(document()->findBlockByNumber(line - 1)));
  setFocus();
}

void YamlPanel::showEvent(QShowEvent* event) {
  CodeEdit::showEvent(event);
  catch_up();
}

// Only while it is in sight, since colouring a long file takes time.
void YamlPanel::catch_up() {
  if (!isVisible()) return;
  const QString source = qt(pipeline_.source()).remove('\r');
  if (text() == source) return;
  const QSignalBlocker quiet(this);
  const int scrolled = verticalScrollBar()->value();
  setPlainText(source);
  verticalScrollBar()->setValue(scrolled);
}

}  // namespace headrace::ui
