#pragma once

#include <QLocale>
#include <QString>
#include <string>

#include "runtime/exact_json.h"

namespace headrace::ui {

inline QString qt(const std::string& text) { return QString::fromStdString(text); }
// A string as it is, null as nothing, and anything else as JSON.
inline QString text_of(const Json& value) {
  return value.is_null() ? QString()
                         : qt(value.is_string() ? value.get<std::string>() : dump_exact(value));
}
inline QString count_text(const Json& number) {
  return QLocale(QLocale::English)
      .toString(number.is_number() ? qRound64(number.get<double>()) : 0);
}
// The catalogue's help has backquotes, for Markdown.
inline QString help_text(const Json& help) { return text_of(help).remove('`'); }
// "on_error" as "On error".
inline QString title_of(const std::string& key) {
  if (key == "url" || key == "sql") return qt(key).toUpper();
  const QString words = qt(key).replace('_', ' ');
  return words.left(1).toUpper() + words.mid(1);
}

// Qt would take text that looks like markup for markup.
inline QString plain_tip(const QString& text) {
  return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}
// For a menu, tab or button, where '&' would mark a key.
inline QString plain_caption(QString text) { return text.replace('&', "&&"); }

}  // namespace headrace::ui
