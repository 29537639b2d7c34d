#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "formats/messages.h"
#include "runtime/log.h"
#include "runtime/stage/catalogue.h"
#include "runtime/stage/format_settings.h"
#include "stages/origins/kafka_consumer/attributes.h"
#include "stages/origins/kafka_consumer/positions.h"

namespace headrace::kafka {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kLongestPoll = 200ms;  // A poll does not see a stop.
constexpr auto kPatternRefresh = 10s;
constexpr auto kLongestSilence = 60s;  // In a finite run.

Offsets partitions_of(const Topics& topics) {
  Offsets partitions;
  for (const auto& [topic, count] : topics) {
    for (std::int32_t number = 0; number < count; ++number) partitions[{topic, number}] = -1;
  }
  return partitions;
}

class KafkaConsumer final : public Origin, public GroupSource {
 public:
  static constexpr StageInfo kInfo{
      .type = "kafka_consumer",
      .summary = "Reads Kafka topics as a member of a group, and commits only what is delivered.",
      .example = "brokers: 127.0.0.1:9092\ntopics: [orders]\ngroup: headrace\nformat: json"};

  explicit KafkaConsumer(Settings& settings) {
    read_brokers(settings, connection);
    topics_ = settings.texts({.key = "topics", .help = "The topics, by name.", .fallback = ""});
    pattern_ = settings.regex(
        {.key = "pattern",
         .help = "Instead of `topics`: each whose whole name matches, also those made later.",
         .fallback = ""});
    group = settings.text(
        {.key = "group", .help = "The consumer group. Its instances share the partitions."});
    starts_at_latest_ = settings.choice<bool>({.key = "start",
                                               .help = "Where a new group starts.",
                                               .fallback = "earliest",
                                               .choices = {"earliest", "latest"}});
    reader_ = reader_setting(settings, traits.fields);
    read_properties(settings, connection);
    if (settings.sound() && topics_.empty() != pattern_.has_value())
      settings.problem("topics", "give either `topics` or `pattern`");
    if (!std::ranges::all_of(topics_, is_topic_name)) settings.problem("topics", kTopicNameRule);
    traits.shares_input = true;
  }

  bool reads(std::string_view topic) const override {
    if (pattern_) return !topic.starts_with("__") && pattern_->match_whole(topic);
    return std::ranges::contains(topics_, topic);
  }

  void check_connection() const override {
    const Member member(*this, "", nullptr);
    require_named(own(list_topics(member.client())));
  }

  void open(const Opening& opening) override {
    environment_ = &opening.environment;
    decoder_ = make_message_decoder(reader_);
    auto member = std::make_unique<Member>(*this, opening.name, environment_->stop);
    const Client& client = member->client();
    const Topics topics = own(list_topics(client));
    if (!environment_->follow) require_named(topics);
    const Offsets partitions = partitions_of(topics);
    if (opening.starts_over) start_over(*member, partitions);

    const Owned<char, std::free> cluster(rd_kafka_clusterid(client.get(), 0));
    Positions::Options options{
        .key_prefix = fmt::format("{} {:?} ", cluster ? cluster.get() : "", group),
        .starts_at_latest = starts_at_latest_ && !environment_->preview};
    if (!environment_->follow) options.ends = offsets_at(Edge::End, client, partitions);
    positions_ = std::make_unique<Positions>(*member, std::move(options), opening.saved);
    member_ = std::move(member);

    heard_at_ = listed_at_ = Clock::now();
    if (topics.empty() && pattern_) log(Level::Warning, opening.name, "no topic matches `pattern`");
    has_assignment_ = environment_->preview || (topics.empty() && pattern_);
    if (environment_->preview) return positions_->assign(partitions);
    if (pattern_) return subscribe_to(topics);
    member_->subscribe(topics_);
  }

  void close() override {
    held_.reset();
    positions_.reset();
    member_.reset();
  }

  Reading read(Chunk& chunk, StateWriter& /*state*/) override {
    Reading reading = read_now(chunk);
    // A preview ends at the first pause.
    while (environment_->preview && reading == Reading::NothingYet) {
      wait(kLongestPoll);
      reading = read_now(chunk);
    }
    return reading;
  }

  void wait(std::chrono::milliseconds longest) override {
    if (held_ || member_->rebalance()) return;
    if (std::exchange(may_have_filled_, false)) {
      held_ = member_->poll(2);
      if (!held_) member_->wake_fetchers(positions_->unfinished());
      return;
    }
    held_ = member_->poll(static_cast<int>(std::min(longest, kLongestPoll).count()));
  }

  void mark_checkpoint(Chunk& chunk, StateWriter& state) override {
    Offsets moved = positions_->save(state);
    if (is_transactional) {
      const Progress made{std::move(moved), membership_};
      chunk.actions.before_checkpoint.emplace_back([this, made] { to_commit = made; });
    } else {
      chunk.actions.after_publishing.emplace_back([this, moved] { member_->commit(moved); });
    }
    if (chunk.settles) chunk.actions.after_publishing.emplace_back([this] { settled_ = true; });
  }

  std::shared_ptr<const Reader> reader() const override { return reader_; }

 private:
  Topics own(Topics topics) const {
    std::erase_if(topics, [&](const auto& topic) { return !reads(topic.first); });
    return topics;
  }

  void require_named(const Topics& found) const {
    for (const std::string& topic : topics_) {
      if (found.contains(topic)) continue;
      throw std::runtime_error(
          fmt::format("Kafka at {} has no topic '{}' that may be read", connection.brokers, topic));
    }
  }

  void start_over(Member& member, const Offsets& partitions) {
    const Offsets starts = offsets_at(Edge::Start, member.client(), partitions);
    for (const auto& [partition, start] : starts) {
      if (start == 0 || environment_->restart != Restart::Fresh) continue;
      throw std::runtime_error(
          fmt::format("--fresh could delete output whose messages have expired from {}; `headrace "
                      "reset` starts over and keeps it",
                      partition.name()));
    }
    if (member.rewind(starts)) {
      starts_at_latest_ = false;
      return;
    }
    const std::string why =
        fmt::format("the group '{}' has other members, so it is not rewound", group);
    // Else the earlier files would be replaced by nothing.
    if (environment_->restart == Restart::Fresh)
      throw std::runtime_error(why + "; stop them first");
    log(Level::Warning, member.client().stage(), why);
  }

  // By name, so that the pattern means what any other in a pipeline does.
  void subscribe_to(const Topics& topics) {
    std::vector<std::string> names;
    for (const auto& [name, partitions] : topics) names.push_back(name);
    if (names.empty() || names == subscribed_) return;
    member_->subscribe(subscribed_ = std::move(names));
  }

  Reading read_now(Chunk& chunk) {
    if (member_->rebalance() && !rebalance(chunk))
      return chunk.settles ? Reading::Chunk : Reading::NothingYet;
    MessageCopier copier(*reader_, chunk.batch);
    bool heard = false;
    while (copier.bytes() < environment_->chunk_bytes && !member_->rebalance()) {
      const Fetched message = held_ ? std::move(held_) : member_->poll(0);
      if (!message) break;
      heard |= take(*message, copier);
    }
    if (heard) heard_at_ = Clock::now();
    if (!chunk.batch.messages.empty()) {
      chunk.decoder = decoder_;
      may_have_filled_ = true;
      return Reading::Chunk;
    }
    return member_->rebalance() ? Reading::NothingYet : while_idle();
  }

  bool take(const rd_kafka_message_t& message, MessageCopier& copier) {
    const Client& client = member_->client();
    switch (message.err) {
      case kNoError:
        if (const std::string* source = positions_->take(message)) copier.add(message, *source);
        return true;
      case RD_KAFKA_RESP_ERR__PARTITION_EOF:
        positions_->take_end_of_partition(message);
        return true;
      // These pass by themselves, or with the rebalance that follows.
      case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
      case RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC:
      case RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION:
      case RD_KAFKA_RESP_ERR__MAX_POLL_EXCEEDED:
        log(Level::Warning, client.stage(), rd_kafka_message_errstr(&message));
        return false;
      default:
        client.check_fatal();
        client.fail("read", message.err, rd_kafka_message_errstr(&message));
    }
  }

  Reading while_idle() {
    const Client& client = member_->client();
    if (!environment_->follow) {
      if (has_assignment_ && positions_->all_done()) return Reading::End;
      if (Clock::now() - heard_at_ > kLongestSilence)
        client.fail("read", RD_KAFKA_RESP_ERR__TIMED_OUT);
    } else if (pattern_ && Clock::now() - listed_at_ > kPatternRefresh) {
      if (const auto topics = try_list_topics(client, 1000)) subscribe_to(own(*topics));
      listed_at_ = Clock::now();
    }
    return Reading::NothingYet;
  }

  // False while the records of revoked partitions are still on their way.
  bool rebalance(Chunk& chunk) {
    const auto [assigns, partitions] = member_->rebalance().value_or(Member::Rebalance());
    if (assigns) {
      // Not later: once a session is lost, librdkafka gives one that the group would not check.
      membership_ = member_->membership();
      positions_->assign(committed_offsets(member_->client(), partitions));
    } else if (!std::exchange(settling_, true)) {
      chunk.settles = true;
      return false;
    } else if (settled_.exchange(false)) {
      settling_ = false;
      held_.reset();
      positions_->revoke(partitions);
      member_->accept_revocation();
    } else {
      return false;
    }
    has_assignment_ = assigns;
    heard_at_ = Clock::now();
    return true;
  }

  std::vector<std::string> topics_;
  std::optional<Regex> pattern_;
  bool starts_at_latest_;
  std::shared_ptr<const Reader> reader_;

  const Environment* environment_ = nullptr;
  std::shared_ptr<const Decoder> decoder_;
  std::unique_ptr<Member> member_;
  std::unique_ptr<Positions> positions_;
  Fetched held_;  // What ended a wait.
  std::vector<std::string> subscribed_;
  Membership membership_;
  bool has_assignment_ = false;
  bool may_have_filled_ = false;  // The queue of fetched messages, since it was last dry.
  bool settling_ = false;
  std::atomic<bool> settled_ = false;
  Clock::time_point heard_at_;
  Clock::time_point listed_at_;
};

const Registered<KafkaConsumer> kKafkaConsumer;

}  // namespace
}  // namespace headrace::kafka
