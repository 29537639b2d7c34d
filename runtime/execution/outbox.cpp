#include "runtime/execution/outbox.h"

#include <fmt/format.h>

#include <algorithm>

#include "record/scalar.h"
#include "runtime/execution/job.h"
#include "runtime/pipeline/pipeline.h"

namespace headrace {
namespace {

constexpr std::size_t kDigits = 18;

}  // namespace

Outbox::Outbox(const StateStore& store) {
  store.each(kOwner, [&](std::string_view key, std::string_view event) {
    held_.push_back({std::string(key), Event(event)});
    last_number_ =
        std::max<std::uint64_t>(last_number_, parse_integer(key.substr(0, kDigits)).value_or(0));
  });
  std::ranges::sort(held_, {}, &Entry::key);
}

void Outbox::add(const std::string& stage, Event event, StateChanges& changes) {
  const Entry& entry = held_.emplace_back(
      Entry{fmt::format("{:0{}}{}", ++last_number_, kDigits, stage), std::move(event)});
  changes[{kOwner, entry.key}] = entry.event;
}

void Outbox::release() {
  const std::lock_guard lock(mutex_);
  std::ranges::move(std::exchange(held_, {}), std::back_inserter(released_));
}

bool Outbox::has_released() const {
  const std::lock_guard lock(mutex_);
  return !released_.empty();
}

void Outbox::hand_over(Job& job, const Pipeline& pipeline) {
  const std::lock_guard lock(mutex_);
  for (Entry& entry : std::exchange(released_, {})) {
    job.changes[{kOwner, entry.key}] = std::nullopt;
    const auto stage =
        std::ranges::find(pipeline.stages, entry.key.substr(kDigits), &PipelineStage::name);
    if (stage == pipeline.stages.end()) continue;
    if (const auto port = pipeline.event_port(stage - pipeline.stages.begin())) {
      job.events.emplace_back(*port, std::move(entry.event));
    }
  }
}

}  // namespace headrace
