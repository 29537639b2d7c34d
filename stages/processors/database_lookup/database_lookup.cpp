#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <mutex>

#include "database/fit.h"
#include "runtime/stage/catalogue.h"
#include "stages/database/connecting.h"
#include "stages/processors/database_lookup/asker.h"
#include "stages/processors/lookup/outcome.h"

namespace headrace::database {
namespace {

enum class OnMany : std::uint8_t { Error, First, List };

constexpr std::string_view kAction = "run the lookup";

struct Question final : Scratch {
  std::vector<Value> values;  // One for each parameter.
  std::string key;
};

class DatabaseLookup final : public Processor {
 public:
  static constexpr StageInfo kInfo{
      .type = "database_lookup",
      .summary = "Adds to each record the row that a query finds for it.",
      .example =
          "url: sqlite:shop.db\nquery: SELECT name FROM customers WHERE id = :id\n"
          "parameters:\n  id: ${record.customer_id}\ninto: /customer"};

  explicit DatabaseLookup(Settings& settings) : address_(address_setting(settings)) {
    query_ = NamedQuery(
        settings.text({.key = "query", .help = "A SELECT, with `:name` for each parameter."}));
    parameters_ = settings.named_expressions(
        {.key = "parameters", .help = "Each parameter's name and value.", .fallback = ""});
    if (settings.sound()) match_parameters(settings);
    outcome_.read(settings);
    on_many_ = settings.choice<OnMany>(
        {.key = "on_many",
         .help = "For a record that finds several rows. With `list`, `into` is always a list.",
         .fallback = "error",
         .choices = {"error", "first", "list"}});
    if (settings.sound() && on_many_ == OnMany::List && outcome_.into().is_root())
      settings.problem("on_many", "a list of rows needs `into`");
    traits.asks_server = true;
    cache_size_ = settings.integer({.key = "cache_size",
                                    .help = "How many answers are kept; 0 for none.",
                                    .fallback = "10000"});
    cache_for_ = settings.duration(
        {.key = "cache_for", .help = "How long an answer is kept.", .fallback = "1m"});
  }

  void check_connection() const override {
    Asker asker(connect(address_, {}), query_, 1);
    explaining(kAction, address_, [&] { asker.ask(std::vector<Value>(places_.size())); });
  }

  void open(const Opening& opening) override {
    environment_ = &opening.environment;
    cache_.emplace(cache_size_, cache_for_);
    idle_.push_back(take_asker());
  }

  void close() override {
    idle_.clear();
    cache_.reset();
  }

  void process(Work& work) override {
    std::unique_ptr<Asker> asker = take_asker();
    auto& question = work.scratch<Question>();
    for (Record& record : work.records()) {
      if (evaluate(record, work, asker->dialect(), question))
        apply(*answer_to(question, *asker), record, work);
    }
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(asker));
  }

 private:
  void match_parameters(Settings& settings) {
    for (const std::string& name : query_.names()) {
      const auto found = std::ranges::find_if(
          parameters_, [&](const auto& parameter) { return parameter.first == name; });
      if (found == parameters_.end())
        return settings.problem("query", fmt::format("`parameters` has no value for :{}", name));
      places_.push_back(found - parameters_.begin());
    }
    for (const auto& [name, value] : parameters_) {
      if (!std::ranges::contains(query_.names(), name))
        settings.problem("parameters", fmt::format("the query does not use :{}", name));
    }
  }

  // There are as many as threads that have needed one at once.
  std::unique_ptr<Asker> take_asker() {
    if (const std::lock_guard lock(mutex_); !idle_.empty()) {
      std::unique_ptr<Asker> asker = std::move(idle_.back());
      idle_.pop_back();
      return asker;
    }
    const std::size_t most_rows = on_many_ == OnMany::List ? std::numeric_limits<std::size_t>::max()
                                  : on_many_ == OnMany::First ? 1
                                                              : 2;
    return std::make_unique<Asker>(connect_for_run(address_, ConnectOptions::Read, *environment_),
                                   query_, most_rows);
  }

  bool evaluate(const Record& record, Work& work, const Dialect& dialect,
                Question& question) const {
    Arena& arena = work.memory().arena;
    question.values.clear();
    question.key.clear();
    work.evaluation.start(record);
    for (const auto& [name, expression] : parameters_) {
      Value& value = question.values.emplace_back(expression.evaluate(work.evaluation));
      const std::string_view fault = work.evaluation.failed()
                                         ? std::string_view(work.evaluation.error)
                                         : fit_as_parameter(value, dialect, arena);
      if (!fault.empty()) {
        work.reject(record, "LOOKUP_PARAMETER", fmt::format("cannot bind :{}: {}", name, fault));
        return false;
      }
      const std::string_view text = sql_spelling(value, arena);
      question.key.append(std::to_string(text.size())).append(type_name(value.type())).append(text);
    }
    return true;
  }

  std::shared_ptr<const Answer> answer_to(const Question& question, Asker& asker) {
    if (std::shared_ptr<const Answer> known = cache_->find(question.key)) return known;
    std::vector<Value> bound;
    bound.reserve(places_.size());
    for (const std::size_t place : places_) bound.push_back(question.values[place]);
    auto answer =
        std::make_shared<Answer>(explaining(kAction, address_, [&] { return asker.ask(bound); }));
    if (cache_size_ > 0) cache_->add(question.key, answer);
    return answer;
  }

  void apply(const Answer& answer, Record& record, Work& work) const {
    if (!answer.fault_code.empty()) return work.reject(record, answer.fault_code, answer.fault);
    if (answer.count == 0) return outcome_.missing(record, work);
    if (answer.count > 1 && on_many_ == OnMany::Error)
      return LookupOutcome::ambiguous(record, work);

    Memory& memory = work.memory();
    const Shape* shape = answer.decoder->shape(memory);
    std::string_view rows = memory.arena.copy(answer.rows);
    Value found = RowDecoder::take_row(rows, shape, memory);
    if (on_many_ == OnMany::List) {
      found = Value::list({&found, 1}, memory);
      while (!rows.empty()) found.append_item(RowDecoder::take_row(rows, shape, memory), memory);
    }
    outcome_.found(found, record, work);
  }

  Address address_;
  NamedQuery query_;
  std::vector<std::pair<std::string, Expression>> parameters_;
  std::vector<std::size_t> places_;  // For each placeholder, its parameter.
  LookupOutcome outcome_;
  OnMany on_many_;
  std::size_t cache_size_;
  std::chrono::milliseconds cache_for_;

  const Environment* environment_ = nullptr;
  std::optional<AnswerCache> cache_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Asker>> idle_;
};

const Registered<DatabaseLookup> kDatabaseLookup;

}  // namespace
}  // namespace headrace::database
