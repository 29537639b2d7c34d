#pragma once

#include <QWidget>

#include "ui/backend/workspace.h"

// The tabs that show a run. Each follows the workspace by itself.
namespace headrace::ui {

QWidget* make_monitor_panel(Workspace& workspace);
QWidget* make_errors_panel(Workspace& workspace);
QWidget* make_alerts_panel(Workspace& workspace);
QWidget* make_log_panel(Workspace& workspace);

}  // namespace headrace::ui
