#pragma once

#include <QCompleter>
#include <QPlainTextEdit>
#include <QStringListModel>
#include <functional>

namespace headrace::ui {

// An editor that grows with its text, and can underline a fault.
class CodeEdit : public QPlainTextEdit {
 public:
  enum class Language : std::uint8_t { Expression, Python, Yaml, Plain };

  CodeEdit(Language language, const QString& text);

  // Unlike `toPlainText`, it keeps no-break spaces and the line ends that it was given.
  QString text() const;

  // What to offer for the word at the cursor. It opens while typing, and on Ctrl+Space.
  std::function<QStringList()> completions;
  // In bytes of the text's UTF-8. Nothing clears it.
  void mark_fault(std::optional<std::pair<std::size_t, std::size_t>> span);
  // From 1; 0 clears it.
  void mark_line(int line);

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  void insertFromMimeData(const QMimeData* source) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  QString word_at_cursor() const;
  void offer_completions(bool asked);
  void fit_height();
  void show_marks();

  Language language_;
  QString line_end_;
  QStringListModel offered_;
  QCompleter completer_{&offered_};
  QTextCursor fault_;
  QTextCursor faulty_line_;
};

}  // namespace headrace::ui
