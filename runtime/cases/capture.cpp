#include "runtime/cases/capture.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <thread>

#include "runtime/cases/case_run.h"
#include "runtime/cases/disguise.h"
#include "runtime/cases/report.h"
#include "runtime/cases/stand_in.h"

namespace headrace::cases {
namespace {

std::string entry(std::string_view key, const Value& value) {
  return fmt::format("{}: {}", write_key(key), write_value(value));
}

// `key:` and a list below it, at this indentation.
std::string block_list(std::size_t indent, std::string_view key,
                       const std::vector<std::string>& items) {
  const std::string margin(indent, ' ');
  std::string yaml = fmt::format("{}{}:{}\n", margin, write_key(key), items.empty() ? " []" : "");
  for (const std::string& item : items) yaml += fmt::format("{}  - {}\n", margin, item);
  return yaml;
}

// Writes what a case is given: the rows' records, and what servers answered to them.
class InputWriter {
 public:
  InputWriter(const Preview& preview, const Redactor& redactor, Captured& result)
      : preview_(preview), redactor_(redactor), result_(result) {
    for (const PipelineStage& stage : preview.pipeline().user_stages()) {
      if (stage.instance->traits.asks_server) answers_[&stage - preview.pipeline().stages.data()];
    }
  }

  void add(std::size_t row) {
    for (const auto& job : preview_.jobs()) {
      if (!job->chunk.released_by.empty()) break;
      if (row < job->chunk.batch.spans.size()) return add(*job, static_cast<std::uint32_t>(row));
      row -= job->chunk.batch.spans.size();
    }
    throw std::invalid_argument("the sample has no such row of input");
  }

  std::string yaml() const {
    std::string yaml = block_list(2, "records", records_);
    if (!answers_.empty()) yaml += "  stand_ins:\n";
    for (const auto& [stage, answers] : answers_)
      yaml += block_list(4, preview_.pipeline().stages[stage].name, answers);
    return yaml;
  }

 private:
  static const Record* first_on(const Job& job, std::size_t port, std::uint32_t source) {
    const auto found = std::ranges::find(job.lanes[port], source, &Record::source);
    return found != job.lanes[port].end() ? &*found : nullptr;
  }

  void add(const Job& job, std::uint32_t source) {
    const Record* record = first_on(job, 0, source);
    hidden_ = hidden_values_in(job, redactor_, source);
    if (record == nullptr ||
        (record->root.is_map() &&
         redactor_.redact_or_withhold(copy(*record), hidden_, memory_).is_null())) {
      ++result_.left_out;
      return;
    }
    Value root = disguised(copy(*record));
    result_.made_up += root != record->root ? 1 : 0;
    std::string yaml = write_value(root);
    if (const std::string attributes = attributes_of(*record);
        root.is_map() && attributes != "{}") {
      yaml.insert(yaml.size() - 1, fmt::format("{}{}: {}", root.items().empty() ? "" : ", ",
                                               kAttributesKey, attributes));
    }
    records_.push_back(std::move(yaml));
    result_.records = records_.size();
    for (auto& [stage, answers] : answers_) {
      if (const std::string answer = answer_of(job, stage, source); !answer.empty())
        answers.push_back(fmt::format("{{input: {}, {}}}", records_.size(), answer));
    }
  }

  Value copy(const Record& record) { return record.root.copy_into(memory_); }
  Value disguised(const Value& root) {
    return disguise_.apply(root, redactor_.redact(root, hidden_, memory_));
  }

  // Only those that the pipeline may read, as most tell of this machine's files.
  std::string attributes_of(const Record& record) {
    const std::string& source = preview_.pipeline().source;
    std::vector<std::string> entries;
    if (!source.contains("attribute")) return flow_map(entries);
    for (const Attribute& attribute : distinct_attributes(record.attributes)) {
      if (!source.contains(attribute.name)) continue;
      const std::string shown = hidden_.hide_in(attribute.value);
      entries.push_back(
          entry(attribute.name, disguise_.apply(Value::text(attribute.value), Value::text(shown))));
    }
    return flow_map(entries);
  }

  // Nothing if the row did not reach the stage.
  std::string answer_of(const Job& job, std::size_t index, std::uint32_t source) {
    const PipelineStage& stage = preview_.pipeline().stages[index];
    const Record* before = nullptr;
    for (const std::size_t port : stage.inputs)
      before = before != nullptr ? before : first_on(job, port, source);
    if (before == nullptr) return "";
    const Record* after = first_on(job, stage.first_port, source);
    if (after == nullptr) {
      const auto error = std::ranges::find_if(job.rejections, [&](const Rejection& one) {
        return one.stage == index && one.record.source == source;
      });
      return error != job.rejections.end() ? fmt::format("error: {}", error->code) : "drop: true";
    }
    const Value safe = disguised(copy(*after));
    if (!safe.is_map()) return "set: " + flow_map({entry("/", safe)});
    std::vector<std::string> changes;
    for (std::size_t slot = 0; slot < safe.items().size(); ++slot) {
      const Value* old = before->root.field(after->root.shape()->name(slot));
      if (old == nullptr || *old != after->root.items()[slot])
        changes.push_back(entry(path_step(safe.shape()->name(slot)), safe.items()[slot]));
    }
    return "set: " + flow_map(changes);
  }

  const Preview& preview_;
  const Redactor& redactor_;
  Captured& result_;
  Memory memory_;
  Disguise disguise_{memory_};
  HiddenValues hidden_;  // Of the row in hand.
  std::vector<std::string> records_;
  std::map<std::size_t, std::vector<std::string>> answers_;  // By stage.
};

bool is_alike(const Value& a, const Value& b) {
  if (a.type() != b.type() || !a.is_container()) return a == b;
  return a.is_map() ? std::ranges::equal(a.shape()->names(), b.shape()->names())
                    : a.items().size() == b.items().size();
}

// Leaves open whatever may not be `shown`, or was not the same `again`.
std::string pattern_for(const Value& value, const Value& shown, const Value& again) {
  if (!is_alike(value, shown) || !is_alike(value, again)) {
    return fmt::format("{{$any: {}}}",
                       value.type() == again.type() ? type_name(value.type()) : "value");
  }
  if (!value.is_container()) return write_value(value);
  std::vector<std::string> items;
  for (std::size_t slot = 0; slot < value.items().size(); ++slot) {
    items.push_back((value.is_map() ? write_field_name(value.shape()->name(slot)) + ": " : "") +
                    pattern_for(value.items()[slot], shown.items()[slot], again.items()[slot]));
  }
  return value.is_map() ? flow_map(items) : flow_list(items);
}

// Writes what two runs of one case agree on.
class ExpectationWriter {
 public:
  ExpectationWriter(const CaseRun& run, const CaseRun& again, const Redactor& redactor)
      : run_(run), again_(again), redactor_(redactor) {}

  std::string yaml(const std::vector<std::string>& stages) const {
    const Pipeline& pipeline = run_.pipeline();
    std::string yaml = "  expect:\n";
    for (std::size_t index = 0; index < pipeline.user_stages().size(); ++index) {
      const PipelineStage& stage = pipeline.stages[index];
      std::string own = stage.type->role == Role::Destination ? records_at({index}) : "";
      std::string outputs;
      const bool is_wanted = std::ranges::contains(stages, stage.name);
      for (std::size_t output = 0; is_wanted && output < stage.port_count; ++output) {
        const std::size_t port = stage.first_port + output;
        const std::string& name = pipeline.ports[port].name;
        if (name != stage.name) outputs += fmt::format("    {}:\n", write_key(name));
        (name != stage.name ? outputs : own) += records_at({index, port});
      }
      std::vector<std::string> codes;
      for (const Rejection& error : run_.errors(index)) codes.emplace_back(error.code);
      if (!codes.empty()) own += block_list(6, "errors", codes);
      if (!own.empty()) yaml += fmt::format("    {}:\n{}", write_key(stage.name), own);
      yaml += outputs;
    }
    return yaml;
  }

 private:
  std::string records_at(const Spot& spot) const {
    const std::vector<Record> records = run_.records(spot);
    const std::vector<Record> again = again_.records(spot);
    if (records.size() != again.size())
      throw std::invalid_argument("the pipeline gives other records each time");
    std::vector<std::string> patterns;
    Memory memory;
    for (const Record& record : records) {
      const HiddenValues hidden = run_.hidden_values(record.source);
      const Value shown = redactor_.redact(record.root.copy_into(memory), hidden, memory);
      patterns.push_back(pattern_for(record.root, shown, again[patterns.size()].root));
    }
    return block_list(6, "records", patterns);
  }

  const CaseRun& run_;
  const CaseRun& again_;
  const Redactor& redactor_;
};

}  // namespace

Captured capture(const Preview& preview, const std::function<Pipeline()>& load,
                 const CaptureRequest& request) {
  const Pipeline& pipeline = preview.pipeline();
  if (!pipeline.problems.empty())
    throw std::invalid_argument("the pipeline has a problem: " + pipeline.problems[0].message);
  for (const std::string& name : request.stages) {
    if (!std::ranges::contains(pipeline.user_stages(), name, &PipelineStage::name))
      throw std::invalid_argument(fmt::format("there is no stage '{}'", name));
  }
  // With no fields to hide, a redactor still hides secrets from the environment.
  const Redactor redactor = request.keeps_masked ? Redactor() : preview.redactor();
  Captured result{.yaml = write_key(request.name) + ":\n"};
  std::vector<std::string> parameters;
  for (const auto& [name, value] : request.parameters)
    parameters.push_back(entry(name, Value::text(value)));
  if (!parameters.empty()) result.yaml += fmt::format("  parameters: {}\n", flow_map(parameters));
  InputWriter input(preview, redactor, result);
  for (const std::size_t row : std::set(request.rows.begin(), request.rows.end())) input.add(row);
  if (result.records == 0) throw std::invalid_argument("these rows have no record to save");
  result.yaml += input.yaml();

  // What is expected comes from the input as it was written, made-up values and all.
  const CaseFile given(with_case("", fmt::format("{}  expect: {{{}: []}}\n", result.yaml,
                                                 write_key(pipeline.stages[0].name))));
  const CaseRun run(load(), given.cases()[0]);
  std::this_thread::sleep_for(std::chrono::milliseconds(2));  // So that the time is seen to vary.
  const CaseRun again(load(), given.cases()[0]);
  result.yaml += ExpectationWriter(run, again, redactor).yaml(request.stages);

  const CaseFile whole(with_case("", result.yaml));
  if (const Verdict verdict = judge(load(), whole.cases()[0]); !verdict.passed())
    throw std::invalid_argument("the case would not pass:\n" + explain(verdict));
  return result;
}

}  // namespace headrace::cases
