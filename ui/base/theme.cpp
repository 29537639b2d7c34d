#include "ui/base/theme.h"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QSvgRenderer>

#include "ui/base/qt_text.h"

namespace headrace::ui {
namespace {

Theme make_theme(bool dark) {
  if (dark)
    return {true,     0x1f232a, 0x282d36, 0x171a1f, 0x414855, 0xe4e8ee,
            0x9aa4b2, 0x5b9dff, 0xff7a7a, 0x57c98c, 0xe9b44c};
  return {false,    0xf4f5f7, 0xffffff, 0xebeef2, 0xcfd5dd, 0x1d2530,
          0x5f6b7a, 0x1f6fe0, 0xcf2e2e, 0x1b8049, 0xa66a00};
}

Theme& current() {
  static Theme chosen = make_theme(false);
  return chosen;
}

class SvgIcon final : public QIconEngine {
 public:
  SvgIcon(const QString& name, std::string role) : role_(std::move(role)) {
    QFile file(":/icons/" + name + ".svg");
    if (file.open(QFile::ReadOnly)) svg_ = file.readAll();
  }

  QIconEngine* clone() const override { return new SvgIcon(*this); }

  void paint(QPainter* painter, const QRect& area, QIcon::Mode mode,
             QIcon::State /*state*/) override {
    QRectF inner = area;
    QColor stroke = mode == QIcon::Disabled ? theme().border : theme().text;
    if (!role_.empty()) {
      const double margin = inner.width() / 6;
      painter->setRenderHint(QPainter::Antialiasing);
      painter->setPen(Qt::NoPen);
      painter->setBrush(theme().of_role(role_));
      painter->drawRoundedRect(inner, margin * 1.3, margin * 1.3);
      inner.adjust(margin, margin, -margin, -margin);
      stroke = Qt::white;
    }
    QSvgRenderer(QByteArray(svg_).replace("currentColor", stroke.name().toLatin1()))
        .render(painter, inner);
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
    if (size.isEmpty()) return {};
    QPixmap image(size);
    image.fill(Qt::transparent);
    QPainter painter(&image);
    paint(&painter, image.rect(), mode, state);
    return image;
  }

 private:
  QByteArray svg_;
  std::string role_;
};

constexpr const char* kStyle = R"(
QToolBar { border: 0; border-bottom: 1px solid %1; padding: 4px 6px; spacing: 2px; }
QToolButton { border: 0; border-radius: 5px; padding: 4px 7px; }
QToolButton:hover, QToolButton:checked, QToolButton:focus { background: %5; }
QToolButton::menu-indicator { image: none; }
QSplitter::handle { background: %1; }
QTabWidget::pane { border: 0; border-top: 1px solid %1; }
QTabBar::tab { padding: 6px 11px; border: 0; border-bottom: 2px solid transparent; color: %2; }
QTabBar::tab:selected { border-bottom-color: %3; color: palette(text); }
QHeaderView::section { background: palette(window); border: 0; border-right: 1px solid %1;
                       border-bottom: 1px solid %1; padding: 2px 6px; color: %2; }
QLabel[style=heading] { font-weight: 600; }
QLabel[style=title] { font-size: 22pt; font-weight: 600; }
QLabel[style=muted] { color: %2; }
QLabel[style=problem] { color: %4; }
QLabel[style=hint] { background: %5; padding: 6px 12px; }
QLabel[style=refusal] { background: %6; padding: 6px 12px; }
)";

}  // namespace

const Theme& theme() { return current(); }

QColor Theme::of_role(const std::string& role) const {
  return role == "origin"        ? QColor(0x1f9d6b)
         : role == "destination" ? QColor(0x8558d6)
                                 : QColor(0x2f7de1);
}

QColor Theme::wash(const QColor& colour) const {
  const float share = dark ? 0.22F : 0.13F;
  const auto mix = [&](float over, float under) { return over * share + under * (1 - share); };
  return QColor::fromRgbF(mix(colour.redF(), surface.redF()),
                          mix(colour.greenF(), surface.greenF()),
                          mix(colour.blueF(), surface.blueF()));
}

void apply_theme(bool dark) {
  const Theme& chosen = current() = make_theme(dark);
  QPalette palette(chosen.surface, chosen.window);
  for (const auto role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, chosen.text);
    palette.setColor(QPalette::Disabled, role, chosen.muted);
  }
  palette.setColor(QPalette::Base, chosen.surface);
  palette.setColor(QPalette::ToolTipBase, chosen.surface);
  palette.setColor(QPalette::PlaceholderText, chosen.muted);
  palette.setColor(QPalette::Highlight, dark ? QColor(0x2c4f86) : chosen.accent);
  palette.setColor(QPalette::HighlightedText, Qt::white);
  QApplication::setStyle("Fusion");
  QApplication::setPalette(palette);
  qApp->setStyleSheet(QString(kStyle).arg(
      chosen.border.name(), chosen.muted.name(), chosen.accent.name(), chosen.danger.name(),
      chosen.wash(chosen.accent).name(), chosen.wash(chosen.danger).name()));
}

QFont code_font() {
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setPointSizeF(QApplication::font().pointSizeF());
  return font;
}

QIcon icon(const QString& name) { return QIcon(new SvgIcon(name, "")); }

QIcon stage_icon(const std::string& type, const std::string& role) {
  return QIcon(new SvgIcon(qt(QFile::exists(":/icons/" + qt(type) + ".svg") ? type : role), role));
}

}  // namespace headrace::ui
