#include "tests/ui/canvas_test.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QAction>
#include <QApplication>
#include <QDir>
#include <QPlainTextEdit>
#include <QStandardPaths>
#include <QTableView>

#include "tests/ui/user.h"
#include "ui/base/qt_text.h"

namespace headrace::ui {
namespace {

QStringList published_lines(const User& user, const QString& folder) {
  QStringList lines;
  for (const QString& name : QDir(user.path(folder)).entryList(QDir::Files)) {
    lines << user.read(folder + '/' + name).split('\n', Qt::SkipEmptyParts);
  }
  return lines;
}

void draw_taxi_pipeline(User& user) {
  const auto add = [&](const QString& type, QPointF at, const QString& name) {
    user.drop(type, at);
    user.rename("name", name);
    user.view().fit();
  };
  add("directory", {0, 0}, "trips");
  user.type("stages/trips/path", "in");
  user.type("stages/trips/pattern", "*.csv");
  user.wait_for_preview();
  user.screenshot("origin");

  add("stream_selector", {230, -20}, "by_payment");
  user.link("trips", "by_payment");
  user.rename("stages/by_payment/routes/route=key", "card");
  user.type("stages/by_payment/routes/card", "${record.payment_type == 'CRD'}");
  user.wait_for_preview();
  user.screenshot("editing");

  add("python", {500, -60}, "card_type");
  user.link("by_payment.card", "card_type");
  // As it stands in the file, with the YAML's indentation.
  user.paste("stages/card_type/script",
             user.read("example.yaml").section("script: |\n", 1).section("  hide_card:", 0, 0));

  add("expression", {500, 110}, "no_card");
  user.link("by_payment.default", "no_card");
  user.click("stages/no_card/fields/+");
  user.rename("stages/no_card/fields//field=key", "/credit_card_type");
  user.type("stages/no_card/fields//credit_card_type", "n/a");

  add("local_fs", {770, 30}, "files");
  user.link("card_type", "files");
  user.link("no_card", "files");
  user.type("stages/files/path", "out/records");
  user.choose("stages/files/format/type", "csv");

  add("field_masker", user.view().graph_scene().link({"card_type", "files"})->middle(),
      "hide_card");
  user.click("stages/hide_card/masks/0/fields/+");
  user.type("stages/hide_card/masks/0/fields/0", "/credit_card");
  user.choose("stages/hide_card/masks/0/style", "regex");
  user.type("stages/hide_card/masks/0/regex", "(.*)([0-9]{4})");
  user.click("stages/hide_card/masks/0/show_groups/+");
  user.type("stages/hide_card/masks/0/show_groups/0", "2");
  user.wait_for_preview();
}

}  // namespace

void CanvasTest::initTestCase() {
  qputenv("XDG_CONFIG_HOME", home_.path().toUtf8());
  qputenv("XDG_DATA_HOME", home_.path().toUtf8());
  QApplication::setOrganizationName("headrace");
}

void CanvasTest::builds_previews_and_runs_the_taxi_pipeline() {
  User user;
  user.screenshot("start");
  user.open("taxi.yaml");
  QVERIFY(user.label("hint").startsWith("Start with an origin"));
  draw_taxi_pipeline(user);
  QCOMPARE(dump(user.workspace().preview.problems()), "[]");

  QTRY_COMPARE(user.cell("output", 0, 1), "~ xxxxxxxxxxxx9804");
  QCOMPARE(user.cell("input", 0, 0), "~ [hidden]");
  const GraphScene& scene = user.view().graph_scene();
  QCOMPARE(scene.link({"by_payment.card", "card_type"})->marks().figure, "267");
  QTest::mouseClick(user.find<QTableView>("output")->viewport(), Qt::LeftButton, {}, {20, 10});
  QVERIFY(scene.link({"hide_card", "files"})->marks().on_route);
  QVERIFY(!scene.link({"no_card", "files"})->marks().on_route);
  user.screenshot("preview");

  user.click(scene.link({"by_payment.card", "card_type"})->middle());
  user.click("add rule");
  user.rename("name", "missing_cards");
  user.type("rules/missing_cards/condition", "${record.credit_card == ''}");
  user.type("rules/missing_cards/threshold", "10");
  user.type("rules/missing_cards/alert", "Card numbers are missing");
  user.press(Qt::Key_F5);
  QTRY_VERIFY_WITH_TIMEOUT(
      scene.link({"by_payment.card", "card_type"})->marks().rules == LinkItem::Rules::Alert,
      30'000);
  QCOMPARE(user.find<QListWidget>("alerts")->item(0)->text(),
           "Card numbers are missing\nmissing_cards, 12 matching");
  QTRY_COMPARE(user.find<QListWidget>("errors")->count(), 12);
  user.screenshot("monitoring");
  user.reach("alerts");
  user.screenshot("alert");

  user.press(Qt::Key_F5, Qt::ShiftModifier);
  user.wait_for("the stop", [&] { return !user.workspace().run.is_active(); });
  const QStringList rows = published_lines(user, "out/records");
  QCOMPARE(rows.size(), 1 + 488);
  QVERIFY(rows[1].endsWith(",xxxxxxxxxxxx9804,Visa"));
  QCOMPARE(rows.filter(",,n/a").size(), 233);
  QCOMPARE(published_lines(user, ".headrace/taxi/errors").size(), 12);
}

void CanvasTest::saves_one_line_and_undoes_everything() {
  User user;
  user.open("example.yaml");
  const QString original = user.read("example.yaml");
  user.select("files");
  user.type("stages/files/prefix", "trips_");
  user.press(Qt::Key_S, Qt::ControlModifier);
  QTRY_COMPARE(user.read("example.yaml"),
               QString(original).replace("prefix: out_", "prefix: trips_"));

  user.select("hide_card");
  user.press(Qt::Key_C, Qt::ControlModifier);
  user.press(Qt::Key_V, Qt::ControlModifier);
  QCOMPARE(user.setting({"stages", "hide_card_2", "masks", "0", "style"}), "regex");
  const QPointF before = user.view().graph_scene().stage("trips")->pos();
  user.drag(before + QPointF(80, 20), before + QPointF(80, 80));
  QVERIFY(std::abs(user.workspace().document.graph().find("trips")->position.y - before.y() - 60) <=
          5);
  user.select("by_payment");
  user.press(Qt::Key_Delete);
  QVERIFY(!user.workspace().document.tree().contains("rules"));
  for (int step = 0; step < 4; ++step) user.press(Qt::Key_Z, Qt::ControlModifier);
  QCOMPARE(qt(user.workspace().document.source()), original);
}

void CanvasTest::shows_numbers_with_their_digits() {
  User user;
  user.write("numbers.yaml", R"(version: 1
stages:
  raw:
    type: raw_data
    format: json
    data: '{"a": 51.30, "b": 123456789012345678901234, "c": [1e999, 0.10], "d": 7}'
  all: {type: filter, inputs: [raw], condition: "${true}"}
  end: {type: trash, inputs: [all]}
rules:
  any: {condition: "${true}"}
)");
  user.open("numbers.yaml");
  QTRY_COMPARE(user.cell("output", 0, 1), "51.30");
  QCOMPARE(user.cell("output", 0, 2), "123456789012345678901234");
  QCOMPARE(user.cell("output", 0, 3), "[1e999,0.10]");
  QAbstractItemModel* sample = user.find<QTableView>("output")->model();
  QVERIFY(sample->setData(sample->index(0, 4), "2.500"));
  QTRY_COMPARE(user.cell("output", 0, 4), "2.500");

  user.press(Qt::Key_F5, Qt::ControlModifier);
  const LiveRun& run = user.workspace().run;
  user.wait_for("the alert", [&] { return !run.alert_of("any").is_null(); });
  QCOMPARE(text_of(value_at(run.alert_of("any"), {"samples", "0", "a"})), "51.30");
  QTRY_VERIFY(user.label("hint").startsWith("The run has finished: 1 read"));
}

void CanvasTest::refuses_a_loop_and_adds_by_typing() {
  User user;
  user.open("example.yaml");
  user.link("hide_card", "by_payment");
  QVERIFY(user.label("hint").contains("loop"));
  QVERIFY(!user.workspace().document.is_modified());

  user.select("no_card");
  for (const Qt::Key key : {Qt::Key_T, Qt::Key_R, Qt::Key_A, Qt::Key_Return}) user.press(key);
  QCOMPARE(user.setting({"stages", "trash", "inputs", "0"}), "no_card");
  user.press(Qt::Key_Left);
  QVERIFY(user.view().graph_scene().focus().stage != "trash");
}

void CanvasTest::completes_underlines_and_finds_a_problem() {
  User user;
  user.open("example.yaml");
  user.select("by_payment");
  const QString route = "stages/by_payment/routes/card";
  user.type(route, "${");
  QTest::keyClicks(user.find(route), "record.vend");
  QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_Return);
  QTest::keyClicks(user.find(route), " == nope}");
  QCOMPARE(user.setting({"stages", "by_payment", "routes", "card"}), "${record.vendor_id == nope}");
  user.wait_for_preview();
  QCOMPARE(user.find<QPlainTextEdit>(route)->extraSelections().at(0).cursor.selectedText(), "nope");

  user.select("files");
  QTest::mouseClick(qobject_cast<QListWidget*>(user.reach("problems"))->viewport(), Qt::LeftButton,
                    {}, {20, 10});
  QCOMPARE(QApplication::focusWidget()->objectName(), route);
  user.type(route, "${record.vendor_id == 'VTS'}");
  const auto shows_value = [](const QLabel* label) { return label->text() == "Record 1: true"; };
  QTRY_VERIFY(std::ranges::any_of(user.window.findChildren<QLabel*>(), shows_value));
}

void CanvasTest::edits_the_sample_and_filters_rejected_records() {
  User user;
  user.open("example.yaml");
  user.select("card_type");
  QAbstractItemModel* input = user.find<QTableView>("input")->model();
  QTRY_COMPARE(user.cell("output", 0, 1), "+ Visa");
  QVERIFY(input->setData(input->index(0, input->columnCount() - 1), "5100000000000000"));
  QTRY_COMPARE(user.cell("output", 0, 1), "+ MasterCard");
  user.click("only rejected");
  QTRY_COMPARE(input->rowCount(), 12);
  QVERIFY(user.cell("output", 0, 0).contains("no card number"));

  user.paste("stages/card_type/script", "for record in records:\n    1 / 0\n");
  const auto* script = user.find<QPlainTextEdit>("stages/card_type/script");
  QTRY_COMPARE(script->extraSelections().value(0).cursor.blockNumber(), 1);
}

void CanvasTest::follows_outside_edits_and_recovers_unsaved_work() {
  User user;
  user.open("example.yaml");
  user.write("example.yaml", user.read("example.yaml").replace("Taxi payments", "<b>Outside</b>"));
  QTRY_COMPARE(user.setting({"title"}), "<b>Outside</b>");

  user.type("title", "Mine");
  user.write("example.yaml", user.read("example.yaml") + "# theirs\n");
  QTRY_VERIFY(user.workspace().document.has_conflict());
  QCOMPARE(user.setting({"title"}), "Mine");

  // A second window finds what a crash would leave: the draft of the first.
  QTRY_VERIFY(
      !QDir(QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/drafts")
           .isEmpty());
  QTest::qWait(500);
  MainWindow after_crash;
  after_crash.open(user.path("example.yaml"));
  QTRY_COMPARE(text_at(after_crash.workspace()->document.tree(), {"title"}), "Mine");
  QTRY_VERIFY(after_crash.workspace()->document.has_conflict());
}

void CanvasTest::runs_once_and_replays_on_a_remote_daemon() {
  User user;
  user.open("example.yaml");
  MainWindow remote(daemon::Endpoint::of_state_folder(user.path(".headrace").toStdString()));
  QTRY_COMPARE(remote.findChild<QTreeWidget*>("recent")->topLevelItemCount(), 1);
  remote.open("example");
  Workspace& workspace = *remote.workspace();
  QTRY_VERIFY(workspace.document.is_loaded());
  remote.findChild<QAction*>("Run once")->trigger();
  user.wait_for("the run", [&] { return workspace.run.state() == "finished"; });
  QCOMPARE(published_lines(user, "out/records").size(), 1 + 488);

  workspace.document.set({"stages", "card_type", "script"}, "for r in records: output.write(r)");
  remote.findChild<QAbstractButton*>("Replay")->click();
  user.wait_for("the replay",
                [&] { return published_lines(user, "out/records").size() == 2 + 500; });
}

}  // namespace headrace::ui

QTEST_MAIN(headrace::ui::CanvasTest)
