#pragma once

#include <QObject>
#include <QTemporaryDir>

namespace headrace::ui {

class CanvasTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void initTestCase();
  void builds_previews_and_runs_the_taxi_pipeline();
  void saves_one_line_and_undoes_everything();
  void refuses_a_loop_and_adds_by_typing();
  void completes_underlines_and_finds_a_problem();
  void edits_the_sample_and_filters_rejected_records();
  void follows_outside_edits_and_recovers_unsaved_work();
  void edits_nested_settings_without_losing_any();
  void builds_and_previews_a_summary();
  void goes_on_typing_after_a_rename();
  void adds_and_removes_a_query();
  void shows_numbers_with_their_digits();
  void saves_the_preview_as_a_case();
  void imports_an_export_and_lists_its_losses();
  void runs_once_and_replays_on_a_remote_daemon();

 private:
  QTemporaryDir home_;  // For settings and drafts.
};

}  // namespace headrace::ui
