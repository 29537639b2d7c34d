#include "ui/forms/code_edit.h"

#include <QAbstractItemView>
#include <QAbstractTextDocumentLayout>
#include <QKeyEvent>
#include <QMimeData>
#include <QRegularExpression>
#include <QSyntaxHighlighter>
#include <QTextBlock>

#include "ui/base/theme.h"

namespace headrace::ui {
namespace {

using Language = CodeEdit::Language;

// Each pattern has four groups: comments, strings, keywords and numbers.
QRegularExpression tokens_of(Language language) {
  const QString strings = R"re(('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"))re";
  const QString numbers = R"((\b\d+(?:\.\d+)?\b))";
  const QString python =
      "and|as|assert|break|class|continue|def|del|elif|else|except|finally|for|from|global|if|"
      "import|in|is|lambda|not|or|pass|raise|return|try|while|with|yield|True|False|None";
  const QStringList groups =
      language == Language::Python
          ? QStringList{"(#.*)", strings, R"(\b()" + python + R"()\b)", numbers}
      : language == Language::Yaml
          ? QStringList{R"(((?:^|\s)#.*))", strings, R"((^[\s-]*[\w/]+:(?=\s|$)))", numbers}
          : QStringList{"((?!))", strings, R"((\$\{|\}|\b\w+:\w+(?=\()|\brecord\b))", numbers};
  return QRegularExpression(groups.join('|'));
}

class Highlighter final : public QSyntaxHighlighter {
 public:
  Highlighter(QTextDocument* document, Language language)
      : QSyntaxHighlighter(document), tokens_(tokens_of(language)) {}

 protected:
  void highlightBlock(const QString& text) override {
    const std::array colours{theme().muted, theme().success, theme().accent, theme().warning};
    for (const QRegularExpressionMatch& token : tokens_.globalMatch(text)) {
      setFormat(static_cast<int>(token.capturedStart()), static_cast<int>(token.capturedLength()),
                colours.at(token.lastCapturedIndex() - 1));
    }
  }

 private:
  QRegularExpression tokens_;
};

QString without_common_indentation(const QString& text) {
  static const QRegularExpression indentation(R"((?m)^( *)\S)");
  qsizetype common = text.size();
  for (const QRegularExpressionMatch& line : indentation.globalMatch(text))
    common = std::min(common, line.capturedLength(1));
  return QString(text).remove(QRegularExpression(QString("(?m)^ {0,%1}").arg(common)));
}

}  // namespace

CodeEdit::CodeEdit(Language language, const QString& text)
    : QPlainTextEdit(text), language_(language), line_end_(text.contains("\r\n") ? "\r\n" : "\n") {
  setFont(code_font());
  document()->setDocumentMargin(3);
  setUndoRedoEnabled(false);  // The document's undo covers it.
  setTabChangesFocus(language == Language::Expression);
  setLineWrapMode(language == Language::Expression ? WidgetWidth : NoWrap);
  setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
  if (language != Language::Plain) (new Highlighter(document(), language))->rehighlight();
  completer_.setWidget(this);
  completer_.setFilterMode(Qt::MatchContains);
  completer_.setCaseSensitivity(Qt::CaseInsensitive);
  connect(&completer_, qOverload<const QString&>(&QCompleter::activated), this,
          [this](const QString& choice) {
            QTextCursor cursor = textCursor();
            cursor.movePosition(QTextCursor::Left, QTextCursor::KeepAnchor,
                                static_cast<int>(word_at_cursor().size()));
            const qsizetype open = choice.indexOf('(');
            cursor.insertText(open < 0 || choice.endsWith("()") || choice.contains("('")
                                  ? choice
                                  : choice.left(open + 1));
          });
  if (language == Language::Yaml) return;
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  connect(document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
          &CodeEdit::fit_height);
  fit_height();
}

QString CodeEdit::text() const {
  return document()->toRawText().replace(QChar::ParagraphSeparator, line_end_);
}

void CodeEdit::fit_height() {
  if (language_ == Language::Yaml) return;
  const bool is_script = language_ != Language::Expression;
  const int lines = std::max(static_cast<int>(document()->size().height()), is_script ? 3 : 1);
  setFixedHeight(lines * fontMetrics().lineSpacing() + (is_script ? 28 : 10));
}

void CodeEdit::resizeEvent(QResizeEvent* event) {
  QPlainTextEdit::resizeEvent(event);
  fit_height();
}

QString CodeEdit::word_at_cursor() const {
  static const QRegularExpression word(R"([\w:.]*$)");
  return word.match(textCursor().block().text().left(textCursor().positionInBlock())).captured();
}

void CodeEdit::offer_completions(bool asked) {
  const QString before = toPlainText().left(textCursor().position());
  const bool in_expression =
      before.lastIndexOf("${") > before.lastIndexOf('}') && before.count('\'') % 2 == 0;
  const QString word = word_at_cursor();
  if (!completions || !(asked || (in_expression && word.size() >= 2)))
    return completer_.popup()->hide();
  offered_.setStringList(completions());
  completer_.setCompletionPrefix(word);
  QRect area = cursorRect();
  area.setWidth(340);
  completer_.complete(area);
  completer_.popup()->setCurrentIndex(completer_.completionModel()->index(0, 0));
}

void CodeEdit::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  const bool is_enter = key == Qt::Key_Return || key == Qt::Key_Enter;
  if (completer_.popup()->isVisible() && (is_enter || key == Qt::Key_Tab || key == Qt::Key_Escape))
    return event->ignore();
  if (key == Qt::Key_Space && event->modifiers().testFlag(Qt::ControlModifier))
    return offer_completions(true);
  if (key == Qt::Key_Escape) return void(focusNextChild());  // Tab indents, so this is the way out.
  if (language_ == Language::Plain) return QPlainTextEdit::keyPressEvent(event);
  if (language_ != Language::Expression && key == Qt::Key_Tab)
    return insertPlainText(language_ == Language::Python ? "    " : "  ");
  if (language_ != Language::Expression && is_enter) {
    static const QRegularExpression indentation("^ *");
    const QString line = textCursor().block().text().left(textCursor().positionInBlock());
    const bool opens = language_ == Language::Python && line.endsWith(':');
    return insertPlainText('\n' + indentation.match(line).captured() + (opens ? "    " : ""));
  }
  if (is_enter) return;
  QPlainTextEdit::keyPressEvent(event);
  if (!event->text().isEmpty()) offer_completions(false);
}

// A whole script that is copied from a pipeline's file comes with the YAML's indentation.
void CodeEdit::insertFromMimeData(const QMimeData* source) {
  const bool replaces_all = textCursor().selectedText() == document()->toRawText();
  if (language_ != Language::Python || !replaces_all)
    return QPlainTextEdit::insertFromMimeData(source);
  insertPlainText(without_common_indentation(source->text()));
}

void CodeEdit::mark_fault(std::optional<std::pair<std::size_t, std::size_t>> span) {
  fault_ = QTextCursor();
  if (span) {
    const QByteArray bytes = toPlainText().toUtf8();
    const auto position = [&](std::size_t byte) {
      return static_cast<int>(QString::fromUtf8(bytes.left(static_cast<qsizetype>(byte))).size());
    };
    const int end = position(span->first + std::max<std::size_t>(span->second, 1));
    fault_ = QTextCursor(document());
    fault_.setPosition(std::max(std::min(position(span->first), end - 1), 0));
    fault_.setPosition(end, QTextCursor::KeepAnchor);
  }
  show_marks();
}

void CodeEdit::mark_line(int line) {
  const QTextBlock block = document()->findBlockByNumber(line - 1);
  faulty_line_ = block.isValid() ? QTextCursor(block) : QTextCursor();
  show_marks();
}

void CodeEdit::show_marks() {
  QList<QTextEdit::ExtraSelection> marks;
  QTextCharFormat line;
  line.setBackground(theme().wash(theme().danger));
  QTextCharFormat underline = line;
  line.setProperty(QTextFormat::FullWidthSelection, true);
  underline.setUnderlineStyle(QTextCharFormat::WaveUnderline);
  underline.setUnderlineColor(theme().danger);
  if (!faulty_line_.isNull()) marks.append({faulty_line_, line});
  if (!fault_.isNull()) marks.append({fault_, underline});
  setExtraSelections(marks);
}

}  // namespace headrace::ui
