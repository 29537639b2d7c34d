#include <QApplication>
#include <QDialog>
#include <QPlainTextEdit>
#include <QProcess>

#include "tests/ui/canvas_test.h"
#include "tests/ui/user.h"

namespace headrace::ui {
namespace {

constexpr const char* kExport = R"({"pipelineConfig": {
  "schemaVersion": 6, "title": "Orders", "configuration": [],
  "stages": [
    {"instanceName": "Raw_01", "library": "streamsets-datacollector-dev-lib",
     "stageName": "com_streamsets_pipeline_stage_devtest_rawdata_RawDataDSource",
     "configuration": [{"name": "dataFormat", "value": "JSON"},
                       {"name": "rawData", "value": "{\"id\": 1}"}],
     "uiInfo": {"label": "Orders", "xPos": 60, "yPos": 50, "stageType": "SOURCE"},
     "inputLanes": [], "outputLanes": ["lane"], "eventLanes": []},
    {"instanceName": "Teleport_01", "library": "made-up-lib",
     "stageName": "com_example_TeleportDTarget", "configuration": [],
     "uiInfo": {"label": "Teleport", "xPos": 300, "yPos": 50, "stageType": "TARGET"},
     "inputLanes": ["lane"], "outputLanes": [], "eventLanes": []}]}})";

void wait_for_no_dialog(User& user) {
  user.wait_for("the dialog to close",
                [&] { return user.window.findChild<QDialog*>() == nullptr; });
}

}  // namespace

void CanvasTest::saves_the_preview_as_a_case() {
  User user;
  user.open("example.yaml");
  user.select("card_type");
  const QString card = "4132762829599804";  // That of the first trip.
  user.click("save as case");
  user.type("case name", "first trips");
  user.screenshot("case");
  user.click("save case");
  wait_for_no_dialog(user);
  QVERIFY(user.label("hint").startsWith("Saved in example.test.yml. Records: 10; with made-up"));
  QVERIFY(user.read("example.test.yml").contains("    card_type:\n"));
  QVERIFY(!user.read("example.test.yml").contains(card));

  user.click("save as case");
  user.type("case name", "first trips");
  user.click("keep masked");
  user.click("save case");
  QTRY_VERIFY_WITH_TIMEOUT(user.label("case refusal").contains("given twice"), 30'000);
  user.type("case name", "real cards");
  user.click("save case");
  wait_for_no_dialog(user);
  QVERIFY(user.read("example.test.yml").contains(card));
  QCOMPARE(QProcess::execute(QApplication::applicationDirPath() + "/headrace",
                             {"test", user.path("example.yaml")}),
           0);
}

void CanvasTest::imports_an_export_and_lists_its_losses() {
  User user;
  user.window.import_into(user.path("orders.yaml"), user.path("example.yaml"));
  QTRY_VERIFY_WITH_TIMEOUT(user.label("import summary").startsWith("It cannot be imported"),
                           30'000);
  QVERIFY(!user.find("import")->isEnabled());

  user.write("orders.json", kExport);
  user.window.import_into(user.path("orders.yaml"), user.path("orders.json"));
  user.wait_for("the import", [&] {
    return user.find("import")->isEnabled() && user.workspace().document.is_loaded();
  });
  QVERIFY(user.find<QPlainTextEdit>("import report")
              ->toPlainText()
              .contains("Teleport", Qt::CaseInsensitive));
  user.screenshot("import");
  user.click("import");
  wait_for_no_dialog(user);
  QCOMPARE(user.workspace().document.graph().stages.size(), 2);
  QVERIFY(user.find<QListWidget>("library")->findItems("placeholder", Qt::MatchContains).empty());
  user.select("teleport");
  user.screenshot("imported");
  QCOMPARE(user.read("orders.yaml"), "");
  user.workspace().document.save();
  QTRY_VERIFY(user.read("orders.yaml").contains("type: raw_data"));
}

}  // namespace headrace::ui
