// The forms of stages whose settings nest, or have a short form.
#include <QApplication>
#include <QLineEdit>
#include <QTableView>

#include "tests/ui/canvas_test.h"
#include "tests/ui/user.h"
#include "ui/base/qt_text.h"

namespace headrace::ui {
namespace {

constexpr const char* kPipeline = R"(version: 1
stages:
  raw:
    type: raw_data
    format: {type: fixed_width, columns: {id: 2, city: 4}}
    data: "01A\u00a0be\r\n02for \r\n"
  typed:
    type: type_converter
    inputs: [raw]
    fields:
      /id: integer
      /city: {to: text}
  renamed: {type: rename_fields, inputs: [typed], fields: {/id: /key}}
  replaced:
    type: replace_values
    inputs: [renamed]
    rules: [{fields: [/city], when: "${f:value() == 'for'}", with: ""}]
  found:
    type: lookup
    inputs: [replaced]
    key: ${record.key}
    values: {"1": one, " 2": two}
    into: /word
    on_missing: pass
  rows:
    type: database_table
    inputs: [found]
    url: sqlite:out.db
    table: cities
    indexes: [[key], [city, word]]
)";

constexpr const char* kKafka = R"(version: 1
stages:
  topic:
    type: kafka_consumer
    topics: [orders]
    format: json
    properties: {security.protocol: SASL_SSL, sasl.password: made-up}
)";

constexpr const char* kSummary = R"(version: 1
stages:
  trips: {type: directory, path: in, format: csv}
  groups:
    type: aggregate
    inputs: [trips]
    group_by: [/vendor_id]
    fields: {/n: {function: sum, of: /fare_amount}}
  sorted: {type: sort, inputs: [groups], by: [{field: /n}]}
  files: {type: local_fs, inputs: [sorted], path: out}
)";

}  // namespace

void CanvasTest::edits_nested_settings_without_losing_any() {
  User user;
  user.write("forms.yaml", kPipeline);
  user.open("forms.yaml");
  QCOMPARE(dump(user.workspace().preview.problems()), "[]");
  const auto value = [&](const Path& path) {
    return dump(value_at(value_at(user.workspace().document.tree(), {"stages"}), path));
  };
  for (const char* stage : {"raw", "typed", "renamed", "replaced", "found", "rows"}) {
    user.select(stage);
    user.window.set_dark(false);
    user.screenshot(stage);
  }
  QVERIFY(!user.workspace().document.is_modified());

  QVERIFY(user.label("guarantee").startsWith("Delivery: at least once"));
  QCOMPARE(user.find<QLineEdit>("stages/rows/indexes/1/1")->text(), "word");
  user.type("stages/rows/indexes/1/0", "town");
  user.click("stages/rows/indexes/+");
  user.type("stages/rows/indexes/2/0", "word");
  QCOMPARE(value({"rows", "indexes"}), R"([["key"],["town","word"],["word"]])");

  user.select("renamed");
  user.click("stages/renamed/fields/+");
  user.type("stages/renamed/fields//field", "/other");
  QCOMPARE(value({"renamed", "fields"}), R"({"/id":"/key","/field":"/other"})");

  user.select("typed");
  user.choose("stages/typed/fields//id", "double");
  user.click("stages/typed/fields//id/+");
  QCOMPARE(value({"typed", "fields"}), R"({"/id":{"to":"double"},"/city":{"to":"text"}})");

  user.select("replaced");
  user.type("stages/replaced/rules/0/when", "${");
  QTest::keyClicks(user.find("stages/replaced/rules/0/when"), "f:nam");
  QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_Return);
  QCOMPARE(value({"replaced", "rules"}),
           R"j([{"fields":["/city"],"when":"${f:name()","with":""}])j");

  user.select("found");
  user.type("stages/found/format/delimiter", ";");
  QCOMPARE(value({"found", "format"}), R"({"delimiter":";","type":"csv"})");

  user.select("raw");
  QTest::keyClicks(user.reach("stages/raw/data"), "0");
  QCOMPARE(user.setting({"stages", "raw", "data"}), "001A\u00a0be\r\n02for \r\n");
  user.paste("yaml", "# a\u00a0b\n" + qt(user.workspace().document.source()));
  QVERIFY(user.workspace().document.source().starts_with("# a\u00a0b\nversion"));
  user.reach("stages/raw/format/columns/id");
  user.screenshot("fixed_width");
  user.choose("stages/raw/format/type", "csv");
  user.screenshot("misfit");
  QCOMPARE(value({"raw", "format", "columns"}), R"({"id":"2","city":"4"})");
  user.click("stages/raw/format/columns=clear");
  user.click("stages/raw/format/columns/+");
  QCOMPARE(value({"raw", "format", "columns"}), R"([""])");

  // It has no brokers, so its preview connects to nothing.
  User other;
  other.write("kafka.yaml", kKafka);
  other.open("kafka.yaml");
  other.select("topic");
  other.type("stages/topic/properties/security.protocol", "SSL");
  other.screenshot("kafka");
  QCOMPARE(other.setting({"stages", "topic", "properties", "sasl.password"}), "made-up");
  QVERIFY(!other.find<QLineEdit>("stages/topic/properties/sasl.password")
               ->displayText()
               .contains("made"));
}

void CanvasTest::goes_on_typing_after_a_rename() {
  User user;
  user.open("example.yaml");
  user.select("by_payment");
  const auto focused = [] { return QApplication::focusWidget()->objectName(); };
  user.type("name", "split");
  user.press(Qt::Key_Tab);
  QTRY_COMPARE(focused(), "stages/split/routes/card=key");
  user.type(focused(), "plastic");
  user.press(Qt::Key_Tab);
  QTRY_COMPARE(focused(), "stages/split/routes/plastic");

  // Through the window, so that the press and the release find their widgets as a real mouse's do.
  user.type("name", "fork");
  const QWidget* add = user.find("stages/split/routes/+");
  const QPoint point = add->mapTo(&user.window, add->rect().center());
  QTest::mousePress(user.window.windowHandle(), Qt::LeftButton, {}, point);
  QTest::qWait(50);
  QTest::mouseRelease(user.window.windowHandle(), Qt::LeftButton, {}, point);
  QTRY_COMPARE(focused(), "stages/fork/routes/route=key");

  QTest::keyClicks(QApplication::focusWidget(), "cash");
  user.press(Qt::Key_S, Qt::ControlModifier);
  QTRY_VERIFY(user.read("example.yaml").contains("      cash: "));
}

void CanvasTest::adds_and_removes_a_query() {
  User user;
  user.write("forms.yaml", kPipeline);
  user.open("forms.yaml");
  user.click("add query");
  user.rename("name", "by_city");
  user.wait_for_preview();
  QCOMPARE(text_at(user.workspace().preview.problems(), {"0", "setting"}), "queries/by_city/sql");
  user.type("queries/by_city/sql", "SELECT * FROM cities WHERE key = :key");
  user.click("queries/by_city/types/+");
  user.rename("queries/by_city/types/name=key", "key");
  user.type("queries/by_city/types/key", "integer");
  user.wait_for_preview();
  user.screenshot("query");
  QCOMPARE(dump(user.workspace().preview.problems()), "[]");
  QCOMPARE(user.workspace().document.source(), std::string(kPipeline) + R"(queries:
  by_city:
    url: sqlite:out.db
    sql: SELECT * FROM cities WHERE key = :key
    types:
      key: integer
)");
  user.click("remove query");
  QCOMPARE(user.workspace().document.source(), kPipeline);
}

void CanvasTest::builds_and_previews_a_summary() {
  User user;
  user.write("summary.yaml", kSummary);
  user.open("summary.yaml");
  const auto caption_is = [&](const QString& text) {
    user.wait_for(qPrintable(text), [&] { return user.label("preview caption") == text; });
  };
  user.select("groups");
  caption_is("groups: 500 in, 2 out at the end of the sample, 0 rejected");
  QVERIFY(!user.find("input")->isVisible());
  const QAbstractItemModel* output = user.find<QTableView>("output")->model();
  QCOMPARE(output->headerData(0, Qt::Vertical), 1);
  QCOMPARE(output->headerData(2, Qt::Horizontal), "n\ndecimal");
  user.screenshot("aggregate");

  user.click("stages/groups/window/+");
  user.type("stages/groups/window/size", "1h");
  user.choose("stages/groups/window/late", "drop");
  // Without `time` that is a problem, until the choice is taken back.
  QTRY_COMPARE(output->index(0, 0).data(), "not run");
  user.choose("stages/groups/window/late", "error");
  QCOMPARE(dump(value_at(user.workspace().document.tree(), {"stages", "groups", "window"})),
           R"({"size":"1h"})");
  user.screenshot("window");
  user.click("stages/groups/window=clear");
  QCOMPARE(user.workspace().document.source(), kSummary);

  user.select("files");
  user.click("stages/files/partition_by/+");
  user.type("stages/files/partition_by/0", "/vendor_id");
  user.wait_for_preview();
  QCOMPARE(dump(user.workspace().preview.problems()), "[]");
  caption_is("files: 2 in, 2 out, 0 rejected, 0 dropped");
  // No record of the sample is behind this row, so there is none to edit.
  const QAbstractItemModel* input = user.find<QTableView>("input")->model();
  QVERIFY(!input->flags(input->index(0, 0)).testFlag(Qt::ItemIsEditable));
  user.screenshot("partitions");
}

}  // namespace headrace::ui
