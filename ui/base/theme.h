#pragma once

#include <QColor>
#include <QFont>
#include <QIcon>
#include <string>

namespace headrace::ui {

struct Theme {
  bool dark;
  QColor window, surface, canvas, border, text, muted, accent, danger, success, warning;

  QColor of_role(const std::string& role) const;
  // `colour`, faded so that text is readable on it.
  QColor wash(const QColor& colour) const;
};

const Theme& theme();
void apply_theme(bool dark);

QFont code_font();
// One of ui/icons, drawn at any size in the theme's text colour.
QIcon icon(const QString& name);
// On a tile in the colour of its role. A type without an icon of its own gets its role's.
QIcon stage_icon(const std::string& type, const std::string& role);

}  // namespace headrace::ui
