// What each version of each stored format looked like when it was released.
#include "runtime/errors/replay.h"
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

TEST_F(StoredFormatsTest, AReplayOfVersion1GoesOnFromItsOffset) {
  save(Chain{.source = "format: csv"}.yaml());
  const auto original = [](const std::string& row) {
    return R"({"version":1,"source":"in/a","line":2,"offset":4,"attributes":{"filename":"a"},)"
           R"("only_through":[],"input":"sep=;\nn;m\n)" +
           row + "\\n\"}\n";
  };
  write_text(folder / ".headrace/pipeline/originals/1.json",
             original("0;0") + original("1;2") + original("3;4"));
  StateChanges changes{{{kReplayOwner, "1.json"}, std::to_string(original("0;0").size())}};
  StateStore(folder / ".headrace/pipeline", FileSystem::real(), false).commit(changes);
  EXPECT_EQ(headrace({"replay", "pipeline.yaml"}).code, 0);
  EXPECT_EQ(output(), (Strings{R"({"n":"1","m":"2"})", R"({"n":"3","m":"4"})"}));
}

TEST_F(StoredFormatsTest, OriginalsOfVersion2AreReplayed) {
  save(Chain{.source = "format: csv"}.yaml());
  write_text(folder / ".headrace/pipeline/originals/1.json",
             R"({"version":2,"source":"in/a","attributes":{"filename":"a"},"only_through":[],)"
             R"("head":"sep=;\nn;m\n","pieces":[{"line":3,"offset":10,"input":"1;2\n"},)"
             R"({"line":5,"offset":18,"input_base64":"Mzs0Cg=="}]})"
             "\n");
  EXPECT_EQ(headrace({"replay", "pipeline.yaml"}).code, 0);
  EXPECT_EQ(output(), (Strings{R"({"n":"1","m":"2"})", R"({"n":"3","m":"4"})"}));
}

TEST_F(StoredFormatsTest, AnUnfinishedSortAndAggregateGoOnFromTheirSpillFiles) {
  fs::copy(HEADRACE_SOURCE_DIR "/tests/runtime/stored/unfinished_run", folder.path(),
           fs::copy_options::recursive);
  const std::string later = R"({"k":"b","price":0.10,"at":"2000-01-01T00:00:00Z"})";
  put("later", later + '\n');
  const Exit exit = headrace({"run", "pipeline.yaml", "--state", "state"});
  EXPECT_EQ(exit.code, 0) << exit.err;
  EXPECT_EQ(lines_of(published_text(folder / "sorted")),
            (Strings{R"({"k":"b","price":0.10,"at":"2024-01-31T09:30:00.000001Z",)"
                     R"("more":[1,2.50,true,null,{"é":""}]})",
                     later, R"({"k":"b","price":0.20,"at":null})",
                     R"({"k":"a","price":12345678901234567890.5,"at":"1969-12-31T23:59:59Z"})"}));
  EXPECT_EQ(output("k"), (Strings{"a", "b"}));
  EXPECT_THAT(output().at(0), HasSubstr(R"("sum":12345678901234567890.5,)"));
  EXPECT_EQ(output().at(1),
            R"({"k":"b","n":3,"prices":2,"sum":0.40,"mean":0.13333333333333333,"min":0.10,)"
            R"("max":"2024-01-31T09:30:00.000001Z","first":0.10,"last":0.10})");
}

}  // namespace
}  // namespace headrace::test
