// Fails each disk operation of a run in turn, runs again, and looks at every file.
#include <fmt/format.h>

#include "tests/support/faulty_disk.h"
#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

const std::string kFirstFile = "id,key\n1,a\n2,b\nbad\n3,a\n4,b\n";
const std::string kSecondFile = "id,key\n5,a\nworse,,\n6,b\n";

struct Scenario {
  std::string source;
  Strings stages;
  std::string sink = "path: out";
  bool fresh = false;
  std::function<void(const fs::path& folder)> check;
};

void expect_in_order(const fs::path& folder) {
  EXPECT_EQ(published_field(folder / "out", "id"), (Strings{"1", "2", "3", "4", "5", "6"}));
}

class ExactlyOnceTest : public ::testing::TestWithParam<Fault> {
 protected:
  static void sweep(const Scenario& scenario) {
    const std::string yaml =
        Chain{"format: csv\nquiet_period: 0s\n" + scenario.source, scenario.stages, scenario.sink}
            .yaml();
    int failing = 0;
    while (try_failing(yaml, scenario, failing) && !HasFailure()) ++failing;
    EXPECT_GT(failing, 50);
  }

 private:
  // False once the run has fewer operations than that.
  static bool try_failing(const std::string& yaml, const Scenario& scenario, int failing) {
    const TempFolder folder;
    write_text(folder / "in/1.csv", kFirstFile);
    write_text(folder / "in/2.csv", kSecondFile);
    const auto run_soundly = [&](bool fresh) {
      FaultyDisk disk;
      const Ran ran = run_yaml(yaml, folder.path(), {.fresh = fresh, .files = &disk});
      EXPECT_EQ(ran.outcome(), "finished") << ran.reason();
    };
    if (scenario.fresh) run_soundly(false);

    std::string failed;
    {
      FaultyDisk disk(GetParam(), failing);
      const Ran ran = run_yaml(yaml, folder.path(),
                               {.chunk_bytes = 12,
                                .checkpoint_each_chunk = true,
                                .fresh = scenario.fresh,
                                .files = &disk});
      failed = disk.failed();
      EXPECT_EQ(ran.outcome(), failed.empty() ? "finished" : "failed") << failed;
    }
    SCOPED_TRACE(fmt::format("operation {}: {}", failing, failed));
    // A run that finished must hold on its own. After a failed `--fresh`, either command must do.
    if (!failed.empty()) run_soundly(scenario.fresh && failing % 2 == 0);

    scenario.check(folder.path());
    EXPECT_EQ(published_field(folder / "errors", "record"), (Strings{"bad", "worse,,"}));
    std::vector<int> lines;
    for (const auto& group : published_json(folder / ".headrace/pipeline/originals")) {
      for (const auto& piece : group.at("pieces")) lines.push_back(piece.at("line"));
    }
    EXPECT_EQ(lines, (std::vector{4, 3}));
    EXPECT_THAT(hidden_files(folder.path()), IsEmpty());
    return !failed.empty();
  }
};

TEST_P(ExactlyOnceTest, RollingFiles) {
  sweep({.sink = "path: out\nmax_records: 4\nformat: {type: csv, header: false}",
         .check = [](const fs::path& folder) {
           EXPECT_EQ(published_text(folder / "out"), "1,a\n2,b\n3,a\n4,b\n5,a\n6,b\n");
         }});
}

TEST_P(ExactlyOnceTest, TemplatedFoldersAndArchive) {
  sweep({.source = "after_read: archive\narchive_path: done",
         .sink = "path: out/${record.key}/x\nmax_open_files: 1\nmax_records: 2",
         .check = [](const fs::path& folder) {
           EXPECT_EQ(published_field(folder / "out/a/x", "id"), (Strings{"1", "3", "5"}));
           EXPECT_EQ(published_field(folder / "out/b/x", "id"), (Strings{"2", "4", "6"}));
           EXPECT_THAT(published_files(folder / "in"), IsEmpty());
           EXPECT_EQ(published_texts(folder / "done"), (Strings{kFirstFile, kSecondFile}));
         }});
}

TEST_P(ExactlyOnceTest, ScriptStateAndDelete) {
  sweep({.source = "after_read: delete",
         .stages = {R"(type: python
init: state['sum'] = 0
script: |
  for record in records:
      state['sum'] += int(record.value['id'])
      record.value['sum'] = state['sum']
      output.write(record))"},
         .check = [](const fs::path& folder) {
           EXPECT_EQ(published_field(folder / "out", "sum"),
                     (Strings{"1", "3", "6", "10", "15", "21"}));
           EXPECT_THAT(published_files(folder / "in"), IsEmpty());
         }});
}

TEST_P(ExactlyOnceTest, SortedGroups) {
  sweep({.stages = {"type: sort\nby: [{field: /id, descending: true}]",
                    "type: aggregate\ngroup_by: [/key]\n"
                    "fields: {/sum: {function: sum, of: /id}, /top: {function: first, of: /id}}"},
         .check = [](const fs::path& folder) {
           EXPECT_EQ(published_field(folder / "out", "sum"), (Strings{"9", "12"}));
           EXPECT_EQ(published_field(folder / "out", "top"), (Strings{"5", "6"}));
           EXPECT_THAT(published_files(folder / ".headrace/pipeline/held"), IsEmpty());
         }});
}

TEST_P(ExactlyOnceTest, FreshRun) {
  sweep({.sink = "path: out\nmax_records: 4", .fresh = true, .check = expect_in_order});
}

INSTANTIATE_TEST_SUITE_P(Faults, ExactlyOnceTest,
                         ::testing::Values(Fault::Error, Fault::Crash, Fault::PowerCut),
                         fault_name);

}  // namespace
}  // namespace headrace::test
