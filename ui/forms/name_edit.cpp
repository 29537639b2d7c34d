#include "ui/forms/name_edit.h"

#include <QApplication>

#include "ui/base/qt_text.h"

namespace headrace::ui {
namespace {

// A click elsewhere finishes the editing, and would be lost if its target were made anew meanwhile.
void after_click(QObject* context, const std::function<void()>& act) {
  if (QApplication::mouseButtons() == Qt::NoButton && QApplication::activePopupWidget() == nullptr)
    return act();
  QTimer::singleShot(10, context, [=] { after_click(context, act); });
}

}  // namespace

NameEdit::NameEdit(PipelineDocument& document, Path path, std::string forbidden, Rename rename)
    : QLineEdit(qt(path.back())),
      document_(document),
      path_(std::move(path)),
      forbidden_(std::move(forbidden)),
      rename_(std::move(rename)) {
  setCursorPosition(0);
  connect(this, &QLineEdit::editingFinished, this, &NameEdit::finish);
}

void NameEdit::finish() {
  const std::string name = text().trimmed().toStdString();
  if (text() == qt(path_.back()) || name == path_.back()) return;
  if (name.empty() || name.find_first_of(forbidden_) != std::string::npos ||
      value_at(document_.tree(), parent_of(path_)).contains(name)) {
    setText(qt(path_.back()));
    return Q_EMIT document_.notice(
        forbidden_.empty() ? tr("A name must be unused.")
                           : tr("A name must be unused, and has none of: %1").arg(qt(forbidden_)),
        true);
  }
  path_.back() = name;
  after_click(&document_, [rename = rename_, name] { rename(name); });
}

}  // namespace headrace::ui
