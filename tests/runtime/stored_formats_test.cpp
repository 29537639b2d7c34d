// What version 1 of each stored format looked like when it was first released.
#include "runtime/json.h"
#include "runtime/state/state_store.h"
#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

using StoredFormatsTest = PipelineTest;

TEST_F(StoredFormatsTest, ALedgerEntryWithOnlyItsFirstFieldsStillCounts) {
  constexpr std::size_t kFirstFields = 15;
  const Chain chain{.source = "format: csv\nquiet_period: 0s"};
  put("a", "n\n1\n");
  put("b", "n\n2\n");
  run(chain);
  {
    StateStore store(folder / ".headrace/pipeline", FileSystem::real(), false);
    StateChanges changes;
    store.each("directory/", [&](std::string_view key, std::string_view value) {
      Json fields = Json::from_cbor(value);
      fields.erase(fields.begin() + kFirstFields, fields.end());
      Json::to_cbor(fields, changes[{"directory/", std::string(key)}].emplace());
    });
    ASSERT_EQ(changes.size(), 2);
    store.commit(changes);
  }
  append_text(folder / "in/b", "3\n");
  EXPECT_EQ(run(chain).counts(), "1 read, 1 written, 0 errors, 0 dropped");
  EXPECT_EQ(output("n"), (Strings{"1", "2", "3"}));
}

TEST_F(StoredFormatsTest, AnOriginalIsReplayed) {
  save(Chain{.source = "format: csv"}.yaml());
  write_text(folder / ".headrace/pipeline/originals/1.json",
             R"({"version":1,"source":"in/a","line":2,"offset":4,"attributes":{"filename":"a"},)"
             R"("only_through":[],"input":"sep=;\nn;m\n1;2\n"})"
             "\n");
  EXPECT_EQ(headrace({"replay", "pipeline.yaml"}).code, 0);
  EXPECT_EQ(output(), Strings{R"({"n":"1","m":"2"})"});
}

}  // namespace
}  // namespace headrace::test
