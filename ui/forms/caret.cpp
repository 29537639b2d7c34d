#include "ui/forms/caret.h"

#include <QApplication>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QRegularExpression>

namespace headrace::ui {
namespace {

QList<QWidget*> editors_in(const QWidget& form) {
  static const QRegularExpression ours("^(?!qt_).");
  return form.findChildren<QWidget*>(ours);
}

}  // namespace

Caret::Caret(const QWidget* form) {
  if (form == nullptr) return;
  QWidget* focused = QApplication::focusWidget();
  const QList<QWidget*> editors = editors_in(*form);
  place_ = editors.indexOf(focused);
  editors_ = editors.size();
  if (place_ < 0) return;
  editor_ = focused->objectName();
  if (const auto* line = qobject_cast<QLineEdit*>(focused)) {
    position_ = line->cursorPosition();
    selects_all_ = line->hasSelectedText() && line->selectedText() == line->text();
  }
  if (const auto* code = qobject_cast<QPlainTextEdit*>(focused))
    position_ = code->textCursor().position();
}

void Caret::restore(const QWidget& form) const {
  if (place_ < 0) return;
  auto* editor = form.findChild<QWidget*>(editor_);
  // Renaming a stage or a key changes the editors' names, but not their places.
  if (const QList<QWidget*> editors = editors_in(form);
      editor == nullptr && editors.size() == editors_)
    editor = editors[place_];
  if (editor == nullptr) return;
  editor->setFocus();
  if (auto* line = qobject_cast<QLineEdit*>(editor))
    selects_all_ ? line->selectAll() : line->setCursorPosition(position_);
  if (auto* code = qobject_cast<QPlainTextEdit*>(editor)) {
    QTextCursor cursor = code->textCursor();
    cursor.setPosition(std::min(position_, code->document()->characterCount() - 1));
    code->setTextCursor(cursor);
  }
}

}  // namespace headrace::ui
