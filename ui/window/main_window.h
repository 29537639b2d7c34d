#pragma once

#include <QMainWindow>
#include <QStackedWidget>
#include <memory>

#include "ui/window/editor.h"
#include "ui/window/start_page.h"

namespace headrace::ui {

// Shows the start page, or the editor for one pipeline.
class MainWindow : public QMainWindow {
 public:
  // With a `remote` daemon, pipelines are its names and not files.
  explicit MainWindow(std::optional<daemon::Endpoint> remote = {});
  MainWindow(const MainWindow&) = delete;
  MainWindow& operator=(const MainWindow&) = delete;
  ~MainWindow() override;

  // One that does not exist is new.
  void open(const QString& pipeline);
  // Opens `pipeline`, and offers to fill it from a Data Collector export.
  void import_into(const QString& pipeline, const QString& export_file);
  void set_dark(bool dark);

  // Null on the start page.
  Workspace* workspace() const { return workspace_.get(); }
  Editor* editor() const { return editor_.get(); }

 protected:
  void closeEvent(QCloseEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  // Empty if the user cancels.
  QString ask_for_pipeline(const QString& title, const QString& suggestion);
  void choose_export();
  void open_then(const QString& pipeline, const std::function<void()>& then);
  // Asks about unsaved work first. `then` does not run if the user cancels.
  void leave(const std::function<void()>& then);
  void show_page();

  std::shared_ptr<Connection> remote_;
  std::unique_ptr<Workspace> workspace_;
  std::unique_ptr<Editor> editor_;
  QStackedWidget* pages_ = new QStackedWidget;
  QAction* create_ = new QAction(tr("New pipeline…"), this);
  QAction* open_ = new QAction(tr("Open…"), this);
  QAction* import_ = new QAction(tr("Import from Data Collector…"), this);
  QAction* home_ = new QAction(tr("Start page"), this);
  QAction* dark_ = new QAction(tr("Dark theme"), this);
  StartPage* start_page_;
};

}  // namespace headrace::ui
