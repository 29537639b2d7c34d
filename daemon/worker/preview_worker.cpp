#include <absl/time/clock.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <condition_variable>
#include <deque>
#include <numeric>

#include "daemon/protocol/api_error.h"
#include "daemon/worker/worker.h"
#include "expr/secrets.h"
#include "formats/json/json_text.h"
#include "record/text.h"
#include "runtime/cases/capture.h"
#include "runtime/log.h"
#include "runtime/pipeline/links.h"
#include "runtime/pipeline/reference.h"
#include "runtime/preview/preview.h"

namespace headrace::daemon {
namespace {

constexpr std::size_t kMostLogLines = 200;

// One session's pinned sample, and the latest preview of it.
class Session {
 public:
  Session() {
    set_log_sink([this](Level level, std::string_view about, std::string_view message) {
      if (log_.size() >= kMostLogLines) return;
      log_.push_back({{"level", level_name(level)},
                      {"about", about},
                      {"message", text::abbreviate(message, 2000)}});
    });
  }

  std::string run(const Json& request, const StopSignal& stop) {
    const auto start = std::chrono::steady_clock::now();
    trace_.reset();
    preview_.reset();
    log_ = Json::array();
    pipeline_ = std::make_unique<Pipeline>(load_requested(request));
    loaded_from_ = request;
    loaded_from_.erase("text");
    folder_ = std::filesystem::path(request.value("file", "")).parent_path();
    Json result = validation_json(*pipeline_);
    try {
      if (pin(request)) {
        preview_.emplace(*pipeline_, *sample_, &stop);
        trace_.emplace(preview_->trace(request.at("reveal")));
      }
    } catch (const std::exception&) {
      if (stop.requested()) throw ApiError(ApiError::Conflict, "a newer request took its place");
      result["failure"] = ApiError::current().what();
    }
    result["rows"] = trace_ ? sample_->rows() : 0;
    result["stages"] = result["links"] = Json::object();
    if (trace_) describe(result);
    result["log"] = log_;
    result["seconds"] =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return dump(result);
  }

  std::string page(const Json& request) const {
    if (!trace_) throw ApiError(ApiError::Conflict, "the session's last request gave no preview");
    const std::string name = request.at("stage");
    const auto stages = pipeline_->user_stages();
    const auto stage = std::ranges::find(stages, name, &PipelineStage::name);
    if (stage == stages.end())
      throw ApiError(ApiError::NotFound, fmt::format("there is no stage '{}'", name));
    const std::size_t index = stage - stages.begin();
    const std::vector<std::size_t> rows = trace_->rows_at(index, request.at("rejected"));
    const std::size_t first = std::min(request.at("offset").get<std::size_t>(), rows.size());
    std::vector<std::string> described;
    Memory memory;
    for (const std::size_t row : std::span(rows).subspan(
             first, std::min(request.at("limit").get<std::size_t>(), rows.size() - first))) {
      described.push_back(to_json(trace_->describe(index, row, memory)));
      memory.reset();
    }
    return fmt::format(R"({{"total":{},"offset":{},"rows":[{}]}})", rows.size(), first,
                       fmt::join(described, ","));
  }

  // On the record as it is shown, so that an expression cannot bring out a masked value.
  std::string evaluate(const Json& request) const {
    if (!trace_) throw ApiError(ApiError::Conflict, "the session's last request gave no preview");
    const Expression expression = Expression::compile(
        request.value("expression", ""),
        {.parameters = pipeline_->parameters, .folder = folder_, .has_time = true});
    Batch batch;
    const std::optional<Record> record = shown_record(request, batch.memory);
    if (!record) throw ApiError(ApiError::NotFound, "no record of the sample gets there");
    Evaluation evaluation(batch);
    evaluation.set_time(absl::Now(), absl::UTCTimeZone());
    evaluation.start(*record);
    const Value value = expression.evaluate(evaluation);
    if (evaluation.failed()) throw ApiError(ApiError::Invalid, hide_secrets(evaluation.error));
    return fmt::format(R"({{"row":{},"type":"{}","value":{}}})", record->source,
                       type_name(value.type()),
                       to_json(Redactor().redact(value, {}, batch.memory)));
  }

  std::string capture(const Json& request) const {
    if (!preview_) throw ApiError(ApiError::Conflict, "the session's last request gave no preview");
    constexpr std::size_t kUsualRows = 10;
    cases::CaptureRequest wanted{.name = request.at("name"),
                                 .rows = request.value("rows", std::vector<std::size_t>()),
                                 .stages = request.value("stages", std::vector<std::string>()),
                                 .parameters = loaded_from_.at("requested_parameters"),
                                 .keeps_masked = request.value("keep_masked", false)};
    if (!request.contains("rows")) {
      wanted.rows.resize(std::min(kUsualRows, sample_ ? sample_->rows() : 0));
      std::iota(wanted.rows.begin(), wanted.rows.end(), 0);
    }
    try {
      const cases::Captured made =
          cases::capture(*preview_, [&] { return load_requested(loaded_from_); }, wanted);
      return dump({{"pipeline", loaded_from_.at("name")},
                   {"yaml", made.yaml},
                   {"records", made.records},
                   {"made_up", made.made_up},
                   {"left_out", made.left_out}});
    } catch (const std::exception& error) {
      throw ApiError(ApiError::Invalid, hide_secrets(error.what()));
    }
  }

 private:
  // The requested row as it crosses one of the links, or else an early one that does. Its
  // `source` is the row.
  std::optional<Record> shown_record(const Json& request, Memory& memory) const {
    constexpr std::size_t kRowsToTry = 100;
    for (const std::string link : request.at("links")) {
      const std::size_t stage = pipeline_->ports[find_port(*pipeline_, link)].stage;
      std::vector<std::size_t> rows = trace_->rows_at(stage, false);
      if (const auto wanted = std::ranges::find(rows, request.value("row", std::size_t{0}));
          wanted != rows.end()) {
        std::rotate(rows.begin(), wanted, wanted + 1);
      }
      for (const std::size_t row : std::span(rows).first(std::min(rows.size(), kRowsToTry))) {
        const Value described = trace_->describe(stage, row, memory);
        for (const Value& output : described.field("outputs")->items()) {
          if (output.field("link")->as_text() != link) continue;
          Record record{*output.field("record"), nullptr, static_cast<std::uint32_t>(row)};
          const Value& attributes = *output.field("attributes");
          for (const std::string_view name : attributes.shape()->names()) {
            record.attributes = with_attribute(record.attributes, name,
                                               attributes.field(name)->as_text(), memory.arena);
          }
          return record;
        }
      }
    }
    return std::nullopt;
  }

  // Reads the origin only when what is to be read has changed. False if there is no sample.
  bool pin(const Json& request) {
    const PipelineStage& origin = pipeline_->stages[0];
    if (origin.type == nullptr || origin.type->role != Role::Origin) return false;
    const Json& text = request.at("text");
    const Json source{origin.fingerprint, request.at("records"), text, request.at("pins"),
                      parameters_in(origin)};
    if (source != pinned_from_ && (origin.sound || !text.is_null())) {
      sample_.reset();
      pinned_from_ = {};
      sample_ = text.is_null() ? Sample::from_origin(*pipeline_, request.at("records"))
                               : Sample::from_text(*origin.origin().reader(),
                                                   text.get<std::string>(), request.at("records"));
      pinned_from_ = source;
    }
    if (!sample_) return false;
    sample_->edits.clear();
    for (const Json& edit : request.at("edits")) {
      const std::string json = edit.value("json", dump(edit.value("value", Json())));
      sample_->edits.emplace(edit.at("row"),
                             Sample::Edit{FieldPath::parse(edit.value("path", "/")), json});
    }
    return true;
  }

  Json parameters_in(const PipelineStage& stage) const {
    Json used = Json::object();
    for (const auto& [name, value] : pipeline_->parameters) {
      if (stage.fingerprint.contains(name)) used[name] = to_json(value);
    }
    return used;
  }

  void describe(Json& result) const {
    for (std::size_t index = 0; index < pipeline_->user_stages().size(); ++index) {
      const StageCounts counts = trace_->counts(index);
      result["stages"][pipeline_->stages[index].name] = {{"in", counts.in},
                                                         {"out", counts.out},
                                                         {"errors", counts.errors},
                                                         {"dropped", counts.dropped}};
    }
    for (std::size_t port = 0; port < pipeline_->ports.size(); ++port) {
      std::uint64_t records = 0;
      for (const auto& job : preview_->jobs()) records += job->lane_counts[port];
      Json fields = Json::array();
      for (const auto& [path, types] : trace_->outline(port))
        fields.push_back({{"path", path}, {"type", type_names(types)}});
      result["links"][pipeline_->ports[port].name] = {{"records", records},
                                                      {"fields", std::move(fields)}};
    }
  }

  std::filesystem::path folder_;
  Json loaded_from_;
  Json log_;
  Json pinned_from_;
  std::optional<Sample> sample_;
  std::unique_ptr<Pipeline> pipeline_;
  std::optional<Preview> preview_;
  std::optional<Trace> trace_;
};

// Requests in the order they came. A new preview cancels those before it.
class Inbox {
 public:
  struct Request {
    Message message;
    std::shared_ptr<StopSignal> stop;
  };

  void add(const Message& message) {
    const std::lock_guard lock(mutex_);
    if (message.kind == "preview")
      std::exchange(latest_, std::make_shared<StopSignal>())->request();
    requests_.push_back({message, latest_});
    added_.notify_one();
  }

  Request take() {
    std::unique_lock lock(mutex_);
    added_.wait(lock, [&] { return !requests_.empty(); });
    Request next = std::move(requests_.front());
    requests_.pop_front();
    return next;
  }

 private:
  std::mutex mutex_;
  std::condition_variable added_;
  std::deque<Request> requests_;
  std::shared_ptr<StopSignal> latest_ = std::make_shared<StopSignal>();
};

void limit_memory([[maybe_unused]] rlim_t bytes) {
  // A sanitizer's shadow memory would count against the limit.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  const rlimit limit{bytes, bytes};
  ::setrlimit(RLIMIT_DATA, &limit);
#endif
}

}  // namespace

void preview_for_daemon(Channel& channel, const Message& first) {
  limit_memory(Json::parse(first.body).at("memory"));
  Inbox inbox;
  inbox.add(first);
  listen(channel, [&](const Message& message) { inbox.add(message); });
  Session session;
  while (true) {
    const Inbox::Request next = inbox.take();
    reply(channel, next.message, [&] {
      if (next.stop->requested())
        throw ApiError(ApiError::Conflict, "a newer request took its place");
      const Json request = Json::parse(next.message.body);
      if (next.message.kind == "evaluate") return session.evaluate(request);
      if (next.message.kind == "capture") return session.capture(request);
      return next.message.kind == "preview" ? session.run(request, *next.stop)
                                            : session.page(request);
    });
  }
}

}  // namespace headrace::daemon
