// Groups whose members come, go and are killed, while records keep arriving.
#include <algorithm>
#include <atomic>
#include <csignal>
#include <future>
#include <iostream>
#include <random>
#include <span>

#include "tests/kafka/kafka_test.h"

namespace headrace::test {
namespace {

constexpr int kPartitions = 6;
constexpr std::chrono::seconds kRecovery{90};

// Sends records with rising ids to each partition in turn, until it is stopped.
class Feed {
 public:
  Feed(const std::string& brokers, const std::string& topic)
      : sent_(std::async(std::launch::async, [=, this] { return send(brokers, topic); })) {}
  ~Feed() { stopping_ = true; }

  // How many it sent.
  int stop() {
    stopping_ = true;
    return sent_.get();
  }

 private:
  int send(const std::string& brokers, const std::string& topic) const {
    KafkaClient client(brokers);
    int id = 0;
    while (!stopping_) {
      std::vector<KafkaMessage> burst;
      for (std::string& record : id_records(id, id + 5 * kPartitions))
        burst.push_back({.value = std::move(record), .partition = id++ % kPartitions});
      client.send(topic, burst);
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return id;
  }

  std::atomic<bool> stopping_ = false;
  std::future<int> sent_;
};

Strings sorted(Strings lines) {
  std::ranges::sort(lines);
  return lines;
}

class KafkaGroupTest : public KafkaTest {
 protected:
  void SetUp() override {
    KafkaTest::SetUp();
    if (!kafka) return;
    kafka->create_topic(in, kPartitions);
    kafka->create_topic(out, 2);
    feed_.emplace(broker().address(), in);
  }
  void TearDown() override {
    for (const auto& instance : instances_) {
      if (HasFailure()) std::cerr << "An instance printed:\n" << instance->err();
    }
  }

  Route to_kafka() {
    return {.source = consumer(),
            .sink = producer(out) + "properties: {transaction.timeout.ms: 6000}"};
  }
  Route to_files() {
    return {.source = consumer(), .sink = "type: local_fs\npath: out\nmax_age: 500ms"};
  }

  ChildProcess& join(const std::string& state) {
    return *instances_.emplace_back(
        launch({"--follow", "--state", state, "--checkpoint-interval", "200"}));
  }

  // Until the members share the partitions evenly, and have committed all that was sent by then.
  void await_work_by(int members) {
    const std::vector<int> even(members, kPartitions / members);
    await([&] { return kafka->shares(group) == even; }, "the group did not settle");
    const Offsets ends = kafka->end_offsets(in);
    await([&] { return std::ranges::equal(progress(), ends, std::greater_equal()); },
          "the group did not catch up");
  }

  // Stops the last `members` instances once they are through. Returns what was sent, sorted.
  Strings drain(int members) {
    const int sent = feed_->stop();
    await_work_by(members);
    for (const auto& instance : std::span(instances_).last(members)) stop(*instance);
    return sorted(id_records(0, sent));
  }

  Strings kill_and_restart_one_instance() {
    std::mt19937 random(1);
    for (int kill = 0; kill < 2; ++kill) {
      ChildProcess& instance = join("only");
      await_work_by(1);
      std::this_thread::sleep_for(std::chrono::milliseconds(random() % 500));
      instance.signal(SIGKILL);
      instance.wait();
    }
    join("only");
    await_work_by(1);
    return drain(1);
  }

 private:
  static void await(const std::function<bool()>& condition, const char* failure) {
    const auto patiently = [&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      return condition();
    };
    if (!wait_until(patiently, kRecovery)) throw std::runtime_error(failure);
  }

  const Offsets& progress() {
    const Offsets now = committed();
    EXPECT_THAT(now, ::testing::Pointwise(::testing::Ge(), progress_)) << "offsets went backwards";
    return progress_ = now;
  }

  std::optional<Feed> feed_;
  std::vector<std::unique_ptr<ChildProcess>> instances_;
  Offsets progress_ = Offsets(kPartitions);
};

TEST_F(KafkaGroupTest, ToFilesAnOrderlyRebalanceRepeatsNothing) {
  save(to_files());
  ChildProcess& first = join("a");
  await_work_by(1);
  join("b");
  await_work_by(2);
  stop(first);
  await_work_by(1);
  const Strings sent = drain(1);
  EXPECT_TRUE(same_lines(sorted(output()), sent));
  EXPECT_THAT(hidden_files(folder / "out"), IsEmpty());
}

TEST_F(KafkaGroupTest, ToFilesOneInstanceRepeatsNothingAfterKills) {
  save(to_files());
  const Strings sent = kill_and_restart_one_instance();
  EXPECT_TRUE(same_lines(sorted(output()), sent));
}

TEST_F(KafkaGroupTest, ToKafkaOneInstanceRepeatsNothingAfterKills) {
  save(to_kafka());
  const Strings sent = kill_and_restart_one_instance();
  EXPECT_TRUE(same_lines(sorted(kafka->read_values(out)), sent));
}

TEST_F(KafkaGroupTest, ToKafkaAnInstanceThatFrozeCannotCommitWhatItLost) {
  save(to_kafka());
  ChildProcess& first = join("a");
  join("b");
  await_work_by(2);
  first.signal(SIGSTOP);
  await_work_by(1);
  first.signal(SIGCONT);
  await_work_by(2);
  const Strings sent = drain(2);
  EXPECT_TRUE(same_lines(sorted(kafka->read_values(out)), sent));
}

class KafkaScaleOutTest : public KafkaGroupTest {
 protected:
  KafkaScaleOutTest() { own_broker.emplace("kafka"); }

  Strings kill_one_add_one_and_restart_the_broker() {
    ChildProcess& first = join("a");
    join("b");
    join("c");
    await_work_by(3);
    first.signal(SIGKILL);
    await_work_by(2);
    join("d");
    await_work_by(3);
    broker().stop();
    broker().start();
    kafka.emplace(broker().address());
    await_work_by(3);
    return drain(3);
  }
};

TEST_F(KafkaScaleOutTest, ToKafkaNothingIsLostOrRepeated) {
  save(to_kafka());
  const Strings sent = kill_one_add_one_and_restart_the_broker();
  EXPECT_TRUE(same_lines(sorted(kafka->read_values(out)), sent));

  // The one that was killed comes back, with positions that are long out of date.
  EXPECT_EQ(finish("run", {"--state", "a"}), "0 read, 0 written, 0 errors, 0 dropped");
  EXPECT_TRUE(same_lines(sorted(kafka->read_values(out)), sent));
}

TEST_F(KafkaScaleOutTest, ToOneFolderNothingIsLost) {
  save(to_files());
  const Strings sent = kill_one_add_one_and_restart_the_broker();
  Strings written = sorted(output());
  written.erase(std::unique(written.begin(), written.end()), written.end());
  EXPECT_TRUE(same_lines(written, sent));
}

}  // namespace
}  // namespace headrace::test
