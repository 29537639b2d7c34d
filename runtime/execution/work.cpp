#include "runtime/stage/work.h"

#include "runtime/errors/redactor.h"
#include "runtime/execution/job.h"

namespace headrace {

Work::Work(Job& job, std::uint32_t stage, std::span<std::vector<Record>> outputs,
           const Redactor& redactor, std::vector<Record>* events)
    : evaluation(job.chunk.batch),
      job_(job),
      stage_(stage),
      records_(job.stages[stage].input),
      outputs_(outputs),
      events_(events),
      scratch_(job.stages[stage].scratch),
      redactor_(redactor) {}

void Work::reject(Record record, std::string_view code, std::string message) {
  job_.rejections.push_back({record.share(), stage_, code, std::move(message)});
}

void Work::emit_event(Value root, const Attribute* attributes) {
  if (events_ == nullptr) return;
  // An empty piece of input, so that the event is never taken for a record that was read.
  events_->push_back({root, attributes, batch().add_span(batch().input.view().substr(0, 0))});
}

void Work::finish_run() { job_.finishes_run = true; }

std::string Work::hide_masked_values(std::string text) {
  if (!redactor_.hides_anything()) return text;
  if (!hidden_) {
    hidden_ = std::make_shared<HiddenValues>();
    redactor_.collect_originals(job_.chunk, *hidden_);
    for (const Record& record : records_) redactor_.collect(record.root, *hidden_);
  }
  return hidden_->hide_in(text);
}

}  // namespace headrace
