#pragma once

#include <QLabel>
#include <QLocale>
#include <QString>
#include <string>

#include "runtime/json.h"

namespace headrace::ui {

inline QString qt(const std::string& text) { return QString::fromStdString(text); }
// A string as it is, null as nothing, and anything else as JSON.
inline QString text_of(const Json& value) {
  return value.is_null() ? QString()
                         : qt(value.is_string() ? value.get<std::string>() : dump(value));
}
inline QString count_text(const Json& number) {
  return QLocale(QLocale::English)
      .toString(number.is_number() ? qRound64(number.get<double>()) : 0);
}
// "on_error" as "On error".
inline QString title_of(const std::string& key) {
  const QString words = qt(key).replace('_', ' ');
  return words.left(1).toUpper() + words.mid(1);
}

// Qt would take text that looks like markup for markup. These two never let it.
inline QString plain_tip(const QString& text) {
  return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}
inline QLabel* plain_label(const QString& text, const char* style = "") {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setProperty("style", style);
  return label;
}

}  // namespace headrace::ui
