#include <fmt/format.h>

#include <algorithm>

#include "formats/json/json_text.h"
#include "formats/messages.h"
#include "record/scalar.h"
#include "runtime/stage/catalogue.h"
#include "runtime/stage/format_settings.h"
#include "stages/destinations/kafka_producer/transactional_sender.h"

namespace headrace::kafka {
namespace {

struct Prepared : Scratch {
  std::shared_ptr<Outbound> outbound;
  Buffer payload;
};

class KafkaProducer final : public Destination {
 public:
  static constexpr StageInfo kInfo{
      .type = "kafka_producer",
      .summary =
          "Writes each record to Kafka as a message. After a `kafka_consumer` on the same brokers, "
          "exactly once.",
      .example = "brokers: 127.0.0.1:9092\ntopic: orders-${record.country}\nkey: ${record.id}"};

  explicit KafkaProducer(Settings& settings) {
    read_brokers(settings, connection_);
    topic_ = settings.expression({.key = "topic", .help = "The topic. It may use record values."});
    const Expression key = settings.expression(
        {.key = "key",
         .help = "Messages with the same key go to one partition, in order. Null gives no key.",
         .fallback = ""});
    if (!key.source().empty()) key_ = key;
    headers_ = settings.named_expressions(
        {.key = "headers", .help = "Each header's value. Null leaves it out.", .fallback = ""});
    writer_ = writer_setting(settings);
    read_properties(settings, connection_);
    if (settings.sound() && topic_.constant() != nullptr) {
      Batch batch;
      Evaluation evaluation(batch);
      fixed_topic_ = topic_.evaluate_text(evaluation);
      if (!is_topic_name(fixed_topic_)) settings.problem("topic", kTopicNameRule);
    }
    traits.may_refuse = true;
  }

  void meet(std::span<Stage* const> stages) override {
    source_ = dynamic_cast<GroupSource*>(stages[0]);
    if (source_ != nullptr && source_->connection.brokers != connection_.brokers) source_ = nullptr;
    traits.delivery_reason = why_not_transactional(stages.first(stages.size() - 2));
    traits.commits_position = traits.delivery_reason.empty();
    traits.delivery = traits.commits_position ? Delivery::ExactlyOnce : Delivery::AtLeastOnce;
    traits.transaction = traits.commits_position ? "Kafka at " + connection_.brokers : "";
    if (traits.commits_position) source_->is_transactional = true;
  }

  void check_connection() const override {
    const Client client(connection_, {.type = RD_KAFKA_PRODUCER});
  }

  std::shared_ptr<Transaction> transaction(const Environment& environment) override {
    auto sender = environment.shared<TransactionalSender>(traits.transaction, [&] {
      return std::make_shared<TransactionalSender>(connection_, std::string(kInfo.type),
                                                   environment, *source_);
    });
    sender_ = sender;
    return sender;
  }

  void open(const Opening& opening) override {
    if (source_ != nullptr && opening.environment.follow && source_->reads(fixed_topic_) &&
        !fixed_topic_.empty()) {
      throw std::runtime_error(fmt::format(
          "the pipeline reads the topic '{}' that it writes, so it would never end", fixed_topic_));
    }
    if (!sender_)
      sender_ = std::make_shared<Sender>(connection_, opening.name, opening.environment.stop);
    if (!fixed_topic_.empty()) sender_->require(fixed_topic_);
  }

  void close() override { sender_.reset(); }

  void prepare(Work& work) const override {
    auto& prepared = work.scratch<Prepared>();
    if (!prepared.outbound) prepared.outbound = std::make_shared<Outbound>();
    Outbound& outbound = *prepared.outbound;
    outbound.arena.reset();
    outbound.entries.clear();
    for (const Record& record : work.records()) {
      Outbound::Entry entry{.record = static_cast<std::uint32_t>(&record - work.records().data())};
      work.evaluation.start(record);
      address(work.evaluation, outbound.arena, entry);
      if (work.evaluation.failed()) {
        work.reject(record, "EXPRESSION", "cannot address the message: " + work.evaluation.error);
        continue;
      }
      const std::string_view fault = write_alone(record.root, *writer_, prepared.payload);
      if (!fault.empty()) {
        work.reject(record, "OUTPUT_FORMAT", std::string(fault));
        continue;
      }
      entry.payload = outbound.arena.copy(prepared.payload.view());
      entry.size += entry.payload.size();
      outbound.entries.push_back(entry);
    }
  }

  void write(Work& work) override {
    std::shared_ptr<Outbound>& outbound = work.scratch<Prepared>().outbound;
    sender_->send(outbound, !fixed_topic_.empty(),
                  [&](const Outbound::Entry& entry, std::string reason) {
                    work.reject(work.records()[entry.record], "KAFKA_REFUSED", std::move(reason));
                  });
    // A transaction keeps it until the commit.
    if (outbound.use_count() > 1) outbound.reset();
  }

 private:
  std::string_view why_not_transactional(std::span<Stage* const> user_stages) const {
    if (source_ == nullptr) return "exactly once needs a `kafka_consumer` with the same `brokers`";
    // Their records stay hidden for a while, and the group's offsets must wait for that.
    if (std::ranges::any_of(user_stages,
                            [](Stage* stage) { return stage->traits.writes.has_value(); }))
      return "exactly once needs a pipeline that writes no files but those for errors";
    for (const Stage* stage : user_stages) {
      const auto* first = dynamic_cast<const KafkaProducer*>(stage);
      if (first == nullptr || first->connection_.brokers != connection_.brokers) continue;
      return first->connection_ == connection_
                 ? ""
                 : "exactly once needs the same `properties` as the first `kafka_producer`";
    }
    return "only error records go to Kafka, and they start no transaction";
  }

  static std::optional<std::string_view> bytes_of(const Expression& expression,
                                                  Evaluation& evaluation, Arena& arena) {
    const Value value = expression.evaluate(evaluation);
    if (value.is_null()) return std::nullopt;
    if (value.is_container()) return arena.copy(to_json(value));
    return arena.copy(value.type() == Type::Bytes ? value.as_text() : spell(value, arena));
  }

  void address(Evaluation& evaluation, Arena& arena, Outbound::Entry& entry) const {
    entry.topic = fixed_topic_;
    if (fixed_topic_.empty()) {
      entry.topic = arena.copy(topic_.evaluate_text(evaluation));
      if (!is_topic_name(entry.topic))
        evaluation.fail(fmt::format("{}, unlike '{}'", kTopicNameRule, entry.topic));
    }
    if (key_) entry.key = bytes_of(*key_, evaluation, arena);
    entry.size = entry.key.value_or("").size();
    auto* headers = arena.allocate<Outbound::Header>(headers_.size());
    for (const auto& [name, expression] : headers_) {
      const std::optional<std::string_view> value = bytes_of(expression, evaluation, arena);
      if (!value) continue;
      headers[entry.headers.size()] = {name, *value};
      entry.headers = {headers, entry.headers.size() + 1};
      entry.size += name.size() + value->size();
    }
  }

  Connection connection_;
  Expression topic_;
  std::string fixed_topic_;
  std::optional<Expression> key_;
  std::vector<std::pair<std::string, Expression>> headers_;
  std::shared_ptr<const Writer> writer_;
  GroupSource* source_ = nullptr;  // The origin, if it reads from the same brokers.
  std::shared_ptr<Sender> sender_;
};

const Registered<KafkaProducer> kKafkaProducer;

}  // namespace
}  // namespace headrace::kafka
