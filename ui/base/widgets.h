#pragma once

#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>

// Qt's widgets, as every view here sets them up.
namespace headrace::ui {

// It never takes its text for markup. `style` is one that the theme knows.
QLabel* plain_label(const QString& text, const char* style = "");
// The same, with wrapped lines.
QLabel* paragraph(const QString& text, const char* style = "muted");
QToolButton* small_button(const QString& icon_name, const QString& tip, const QString& name = {});

// Gives `owner` a layout without margins.
QBoxLayout* flush_layout(QWidget* owner, QBoxLayout::Direction direction, int spacing = 0);
// For editors: one above another, or side by side at the top.
QWidget* column_of(std::initializer_list<QWidget*> widgets);
QWidget* row_of(std::initializer_list<QWidget*> widgets);

}  // namespace headrace::ui
