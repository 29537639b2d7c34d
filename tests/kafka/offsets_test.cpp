// Where kafka_consumer starts and ends, and what it commits.
#include <csignal>

#include "tests/kafka/kafka_test.h"

namespace headrace::test {
namespace {

using ::testing::UnorderedElementsAreArray;
using KafkaOffsetsTest = KafkaTest;

std::string all_written(int count) {
  return fmt::format("{0} read, {0} written, 0 errors, 0 dropped", count);
}

TEST_F(KafkaOffsetsTest, ARerunReadsOnlyWhatIsNew) {
  kafka->create_topic(in, 3);
  save({.source = consumer()});
  EXPECT_EQ(finish(), all_written(0));
  kafka->send_values(in, id_records(0, 5), 0);
  kafka->send_values(in, id_records(5, 8), 2);
  EXPECT_EQ(finish(), all_written(8));
  EXPECT_EQ(committed(), (Offsets{5, 0, 3}));
  EXPECT_EQ(finish(), all_written(0));

  // Another instance knows only the group's offsets, and they then overtake the first one's.
  kafka->send_values(in, id_records(8, 10), 2);
  EXPECT_EQ(finish("run", {"--state", "other"}), all_written(2));
  kafka->send_values(in, id_records(10, 11), 2);
  EXPECT_EQ(finish(), all_written(1));
  EXPECT_THAT(output("id"), UnorderedElementsAreArray(ids(0, 11)));
}

TEST_F(KafkaOffsetsTest, StartingAtTheLatestMissesNothingAfterTheFirstRun) {
  kafka->create_topic(in, 1);
  kafka->send_values(in, id_records(0, 3));
  save({.source = consumer() + "start: latest"});
  EXPECT_EQ(finish(), all_written(0));
  kafka->send_values(in, id_records(3, 5));
  finish();
  EXPECT_EQ(output(), id_records(3, 5));
}

TEST_F(KafkaOffsetsTest, AFiniteRunEndsAtTheOffsetsThatItSawFirst) {
  // More than the run reads ahead, so that it is still reading when the others arrive.
  constexpr int kEarly = 400;
  kafka->create_topic(in, 2);
  kafka->send_values(in, Strings(kEarly, fmt::format(R"({{"padding":"{:40000}"}})", "")));
  save({.source = consumer(), .stages = {R"(type: python
init: import os, time
script: |
  open('reading', 'w').close()
  while not os.path.exists('go'):
      time.sleep(0.01)
  for record in records:
      output.write(record))"}});
  const auto run = launch();
  ASSERT_TRUE(wait_until([&] { return fs::exists(folder / "reading"); })) << run->err();
  kafka->send_values(in, id_records(0, 3), 0);
  kafka->send_values(in, id_records(3, 5), 1);
  write_text(folder / "go", "");
  ASSERT_EQ(run->wait(), 0) << run->err();
  EXPECT_EQ(output().size(), kEarly);
  EXPECT_EQ(committed(), (Offsets{kEarly, 0}));
  EXPECT_EQ(finish(), all_written(5));
}

TEST_F(KafkaOffsetsTest, AFiniteRunEndsAfterMarkersAndAbortedOrOpenTransactions) {
  kafka->create_topic(in, 5);
  KafkaClient writer(broker().address(), {{"transactional.id", group}});
  writer.begin();
  writer.send_values(in, id_records(0, 2), 0);
  writer.send_values(in, id_records(2, 4), 1);
  writer.send_values(in, id_records(4, 6), 3);
  writer.commit();
  writer.begin();
  writer.send_values(in, id_records(100, 103), 1);
  writer.send_values(in, id_records(103, 106), 2);
  writer.abort();
  writer.begin();
  writer.send_values(in, id_records(6, 8), 3);

  save({.source = consumer()});
  EXPECT_EQ(finish(), all_written(6));
  EXPECT_EQ(finish(), all_written(0));
  writer.commit();
  ASSERT_EQ(kafka->read(in).size(), 8);
  EXPECT_EQ(finish(), all_written(2));
  EXPECT_THAT(output("id"), UnorderedElementsAreArray(ids(0, 8)));
}

TEST_F(KafkaOffsetsTest, TheGroupHearsOnlyOfPublishedFiles) {
  kafka->create_topic(in, 1);
  save({.source = consumer(),
        .sink = "type: local_fs\npath: out\nmax_records: 10\nmax_age: 0s\nmax_idle: 0s"});
  const auto run = launch({"--follow", "--checkpoint-interval", "10"});
  kafka->send_values(in, id_records(0, 10));
  ASSERT_TRUE(wait_until([&] { return committed() == Offsets{10}; })) << run->err();

  for (const int id : {10, 11, 12}) {
    kafka->send_values(in, id_records(id, id + 1));
    ASSERT_TRUE(wait_until([&] {
      const std::vector<fs::path> open = hidden_files(folder / "out");
      return !open.empty() && read_text(open[0]) == as_lines(id_records(10, id + 1));
    }));
    EXPECT_EQ(committed(), Offsets{10});
  }
  run->signal(SIGKILL);
  run->wait();
  EXPECT_EQ(committed(), Offsets{10});
  EXPECT_EQ(output(), id_records(0, 10));

  finish();
  EXPECT_EQ(output(), id_records(0, 13));
  EXPECT_EQ(committed(), Offsets{13});
}

TEST_F(KafkaOffsetsTest, AFailedRunCommitsNothingThatItOnlyFetched) {
  kafka->create_topic(in, 1);
  kafka->send_values(in, id_records(0, 10));
  save({.source = consumer(),
        .sink = "type: local_fs\npath: out\non_error: stop\npreconditions: ['${record.id < 7}']"});
  EXPECT_EQ(headrace({"run", "pipeline.yaml"}).code, 1);
  EXPECT_LE(committed().at(0), std::ssize(output()));
  save({.source = consumer()});
  finish();
  EXPECT_EQ(output(), id_records(0, 10));
}

TEST_F(KafkaOffsetsTest, FreshAndResetRewindTheGroup) {
  kafka->create_topic(in, 1);
  kafka->send_values(in, id_records(0, 3));
  save({.source = consumer()});
  finish();
  EXPECT_EQ(finish("run", {"--fresh"}), all_written(3));
  EXPECT_EQ(output(), id_records(0, 3));

  ASSERT_EQ(headrace({"reset", "pipeline.yaml"}).code, 0);
  EXPECT_EQ(finish(), all_written(3));
  EXPECT_EQ(finish(), all_written(0));
  EXPECT_EQ(output().size(), 6);
}

TEST_F(KafkaOffsetsTest, FreshDoesNotDeleteOutputWhoseMessagesHaveExpired) {
  kafka->create_topic(in, 1);
  kafka->send_values(in, id_records(0, 3));
  save({.source = consumer()});
  finish();
  kafka->expire_before(in, 2);
  EXPECT_THAT(headrace({"run", "pipeline.yaml", "--fresh"}).err, HasSubstr("have expired"));
  EXPECT_EQ(output(), id_records(0, 3));
}

TEST_F(KafkaOffsetsTest, ATopicThatWasMadeAgainIsReadFromItsStart) {
  save({.source = consumer()});
  int next = 0;
  // The second topic is shorter than the saved position, and the third longer.
  for (const int count : {5, 2, 9}) {
    KafkaClient client(broker().address());
    client.create_topic(in, 1);
    client.send_values(in, id_records(next, next + count));
    next += count;
    EXPECT_EQ(finish(), all_written(count));
    client.delete_topic(in);
  }
  EXPECT_EQ(output(), id_records(0, next));
}

TEST_F(KafkaOffsetsTest, APreviewCommitsAndSendsNothing) {
  kafka->create_topic(in, 1);
  kafka->create_topic(out, 1);
  kafka->send_values(in, {R"({"word":"sampled"})", "{}"});
  save({.source = consumer(), .sink = producer(out)});
  const Exit preview = headrace({"preview", "pipeline.yaml"});
  EXPECT_EQ(preview.code, 0) << preview.err;
  EXPECT_THAT(preview.out, HasSubstr("sampled"));
  EXPECT_EQ(committed(), Offsets{0});
  EXPECT_EQ(kafka->end_offsets(out), Offsets{0});
  EXPECT_EQ(finish(), all_written(2));
}

}  // namespace
}  // namespace headrace::test
