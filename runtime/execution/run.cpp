#include "runtime/execution/run.h"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>

#include "expr/secrets.h"
#include "runtime/execution/checkpoint_pace.h"
#include "runtime/execution/checkpointer.h"
#include "runtime/execution/flow.h"
#include "runtime/execution/holders.h"
#include "runtime/execution/open_stages.h"
#include "runtime/execution/scheduler.h"
#include "runtime/execution/shortfall.h"
#include "runtime/log.h"
#include "runtime/pipeline/whole_input.h"

namespace headrace {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::size_t kByteBudget = std::size_t{8} << 20;
constexpr std::size_t kJobsPerThread = 3;
constexpr std::size_t kMostDefaultThreads = 8;
// While nothing arrives, an empty job passes this often, so that files can close on time.
constexpr std::chrono::milliseconds kIdleTick = 1s;
// Bounds the work that waits for a checkpoint when there are very many small files.
constexpr std::size_t kMostJobsPerCheckpoint = 20'000;

std::size_t default_threads() {
  cpu_set_t cores;
  if (::sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return std::min<std::size_t>(CPU_COUNT(&cores), kMostDefaultThreads);
}

// A small job stays in a core's own cache, but some destinations pay much for each.
std::size_t chunks_per_job(const Pipeline& pipeline, const Flow& flow) {
  const auto scatters = [](const PipelineStage& stage) { return stage.instance->traits.scatters; };
  return flow.may_refuse() ? 8 : std::ranges::any_of(pipeline.user_stages(), scatters) ? 4 : 1;
}

class Run {
 public:
  Run(const Pipeline& pipeline, const RunOptions& options, StateStore& store, Summary& committed)
      : pipeline_(pipeline),
        options_(options),
        environment_(environment_for(pipeline, options.environment)),
        store_(store),
        committed_(committed),
        summary_(pipeline),
        flow_(pipeline),
        holders_(pipeline) {
    if (const std::string why = why_not_run(pipeline, environment_.follow, environment_.replay);
        !why.empty())
      throw std::runtime_error(why);
    if (replaces_output(pipeline)) environment_.restart = Restart::Fresh;
    environment_.chunk_bytes *= chunks_per_job(pipeline, flow_);
  }

  void run() {
    open();
    const std::size_t threads = options_.threads > 0 ? options_.threads : default_threads();
    const std::size_t slots = threads == 1 ? 1 : kJobsPerThread;
    for (std::size_t slot = 0; slot < threads * slots; ++slot)
      jobs_.push_back(std::make_unique<Job>(pipeline_));
    const Scheduler::Limits limits{threads, slots, kByteBudget};
    run_jobs(limits);
    if (completed_ && replaces_output(pipeline_)) {
      conclude();
      run_jobs(limits);
    }
    committed_.outcome = completed_ ? Outcome::Finished : Outcome::Stopped;
    if (!completed_) return;
    note_coverage();
    committed_.reason = shortfall_of(committed_);
    if (!committed_.reason.empty()) committed_.outcome = Outcome::Incomplete;
  }

 private:
  void run_jobs(const Scheduler::Limits& limits) {
    // The last checkpoint closes files, and what that tells must go through the pipeline too.
    do {
      Scheduler::run(
          limits, [this](std::size_t slot, bool drained) { return read(*jobs_[slot], drained); },
          steps());
    } while (checkpointer_->outbox().has_released());
  }

  bool found_input(const OriginProgress& progress) const {
    return progress.files_read > 0 || pipeline_.stages[0].instance->traits.always_has_input;
  }

  void conclude() {
    const bool had_input = summary_.totals().read > 0 || found_input(summary_.progress);
    const bool succeeded = had_input && shortfall_of(summary_).empty();
    if (!succeeded) {
      summary_.notes.push_back(fmt::format("The earlier output was not replaced, since {}.",
                                           had_input ? "the run fell short" : "there is no input"));
    }
    for (const PipelineStage& stage : pipeline_.stages) {
      if (stage.instance->traits.replaces) stage.destination().conclude(succeeded);
    }
  }

  void note_coverage() {
    const OriginProgress& progress = committed_.progress;
    for (std::size_t index = 0; index < committed_.stages.size(); ++index) {
      const PipelineStage& stage = pipeline_.stages[index];
      if (!stage.instance->traits.holds || committed_.stages[index].out == 0) continue;
      std::string input =
          fmt::format("the {} record(s) that this run read", committed_.totals().read);
      if (progress.files_read > 0) input += fmt::format(" from {} file(s)", progress.files_read);
      if (holders_.inherited()) {
        input += ", and those that unfinished runs left with it";
      } else if (progress.files_skipped > 0) {
        input += fmt::format(", and not the {} file(s) read before", progress.files_skipped);
      }
      committed_.notes.push_back(fmt::format("'{}' covers {}.", stage.name, input));
      return;
    }
  }

  void open() {
    const bool restart = environment_.restart != Restart::No;
    if (restart) Holders::refuse_to_forget(store_, pipeline_.state_folder);
    recover_transactions(restart);
    holders_.drop_what_a_pipe_left(store_);
    checkpointer_ = std::make_unique<Checkpointer>(store_, transactions_);
    const bool was_reset = store_.get(kRunOwner, kWasResetKey).has_value();
    for (std::size_t index = 0; index < pipeline_.stages.size(); ++index) {
      const PipelineStage& stage = pipeline_.stages[index];
      const bool is_destination = stage.type->role == Role::Destination;
      open_stages_.open(
          stage, {environment_, stage.name,
                  restart && !is_destination ? SavedState() : SavedState(store_, stage.owner),
                  index >= pipeline_.error_stage() ? Access::OwnerOnly : Access::Shared,
                  pipeline_.event_port(index).has_value(), restart || was_reset});
      if (is_destination) checkpointer_->enrol(stage.destination(), stage.owner);
    }
    holders_.resume(store_, environment_);
    checkpointer_->enrol_absent(environment_);
    if (restart) checkpointer_->forget_the_rest();
    if (was_reset) {
      StateChanges unmark{{{kRunOwner, kWasResetKey}, std::nullopt}};
      checkpointer_->add(unmark);
    }
    if (const auto saved = store_.get(kRunOwner, "totals"); saved && !restart) {
      earlier_ = Json::parse(*saved);
      summary_.pipeline_changed = earlier_.at("pipeline") != pipeline_.fingerprint;
    }
    for (RuleWatch& watch : flow_.watches()) {
      if (!restart) watch.load(store_);
    }
    checkpointer_->on_commit = [this] { committed_ = summary_; };
    summary_.started = true;
    // Destinations record their writer ids before they make a file, so that recovery knows its own.
    checkpointer_->take(false);
    holders_.sweep(environment_);
    pace_.marked(Clock::now());
    pace_.taken(Clock::now());
    if (options_.observer != nullptr) options_.observer->started(flow_);
  }

  void recover_transactions(bool restart) {
    transactions_.begin(pipeline_, environment_, store_);
    const bool kept = transactions_.resolve_pending(store_, restart);
    if (kept && committed_.if_committed) committed_ = Summary(*committed_.if_committed);
    committed_.if_committed.reset();
    summary_ = committed_;
    totals_at_start_ = summary_.totals();
    read_at_checkpoint_ = totals_at_start_.read;
  }

  std::vector<Scheduler::Step> steps() {
    using Mode = Scheduler::Mode;
    std::vector<Scheduler::Step> steps;
    const auto add = [&](Mode mode, std::size_t first, std::size_t end, bool collect_errors) {
      steps.push_back({mode, [=, this](std::size_t slot) {
                         Job& job = *jobs_[slot];
                         if (first == 0) flow_.decode(job);
                         for (std::size_t index = first; index < end; ++index)
                           flow_.run_stage(job, index);
                         if (collect_errors) flow_.collect_errors(job);
                       }});
    };
    std::size_t first = 0;
    for (std::size_t index = 1; index < pipeline_.error_stage(); ++index) {
      const Traits& traits = pipeline_.stages[index].instance->traits;
      if (!traits.ordered) continue;
      if (first < index) add(Mode::Parallel, first, index, false);
      first = index;
      if (traits.holds) {
        steps.push_back({Mode::Ordered, [=, this](std::size_t slot) {
                           flow_.hold(*jobs_[slot], index, environment_);
                         }});
        continue;
      }
      add(traits.one_thread ? Mode::OrderedOnCaller : Mode::Ordered, index, index + 1, false);
      first = index + 1;
    }
    add(Mode::Parallel, first, pipeline_.error_stage(), !flow_.may_refuse());
    steps.push_back({Mode::Ordered, [this](std::size_t slot) { deliver(*jobs_[slot]); }});
    return steps;
  }

  Scheduler::Reading read(Job& job, bool drained) {
    const PipelineStage& stage = pipeline_.stages[0];
    job.reset();
    StateWriter state(job.changes, stage.owner);
    while (true) {
      checkpointer_->outbox().hand_over(job, pipeline_);
      completed_ |= reached_end_ && !holders_.any();
      job.last = environment_.stop_requested() || (completed_ && !holders_.any());
      if (job.last || holders_.fetch_due(job)) break;
      if (holders_.any() && (reached_end_ || holders_.is_ending())) {
        if (!job.changes.empty()) break;
        if (!drained) return {Scheduler::Reading::Nothing};
        if (holders_.end_next() || !reached_end_) continue;
        job.last = completed_ = true;
        break;
      }
      const Origin::Reading reading = stage.origin().read(job.chunk, state);
      if (job.chunk.batch.input.size() > 0 || found_input(stage.origin().progress()))
        holders_.note_input();
      if (reading == Origin::Reading::End) {
        reached_end_ = true;
        job.last = completed_ = !holders_.any();
      }
      if (reading != Origin::Reading::NothingYet || !job.changes.empty()) break;
      if (is_checkpoint_due()) break;
      if (!drained) return {Scheduler::Reading::Nothing};
      const auto interval = jobs_since_checkpoint_ > 0
                                ? options_.checkpoint_interval
                                : std::max(options_.checkpoint_interval, kIdleTick);
      const auto left = pace_.next(interval) - Clock::now();
      if (left <= 0s) break;
      stage.origin().wait(std::min(std::chrono::ceil<std::chrono::milliseconds>(left), kIdleTick));
    }

    const Clock::time_point now = Clock::now();
    job.checkpoint = job.last || job.chunk.settles || is_checkpoint_due() ||
                     now >= pace_.next(options_.checkpoint_interval) ||
                     ++jobs_since_checkpoint_ >= kMostJobsPerCheckpoint;
    if (job.checkpoint) {
      pace_.marked(now);
      jobs_since_checkpoint_ = 0;
      stage.origin().mark_checkpoint(job.chunk, state);
      holders_.save(job.changes);
    }
    job.read_at = now;
    job.progress = stage.origin().progress();
    if (options_.earlier != nullptr && !replaces_output(pipeline_)) {
      job.progress.files_read += options_.earlier->progress.files_read;
      job.progress.files_failed += options_.earlier->progress.files_failed;
    }
    if (options_.observer != nullptr) options_.observer->before(job);
    return {
        job.last ? Scheduler::Reading::LastItem : Scheduler::Reading::Item,
        job.chunk.released_by.empty() ? job.chunk.batch.input.size() : environment_.chunk_bytes};
  }

  bool is_checkpoint_due() const {
    return !pace_.is_under_way() &&
           (transactions_.is_due() || pipeline_.stages[0].origin().wants_checkpoint());
  }

  void deliver(Job& job) {
    flow_.deliver(job);
    summary_.add(job);
    if (job.finishes_run) reached_end_ = true;
    if (job.checkpoint) {
      summary_.rules.clear();
      for (const RuleWatch& watch : flow_.watches()) summary_.rules.push_back(watch.status());
      save_totals(job.changes);
    }
    checkpointer_->add(job.changes);
    checkpointer_->add(job.chunk.actions);
    if (job.checkpoint) {
      if (flow_.may_refuse()) committed_.if_committed = std::make_shared<Summary>(summary_);
      const Clock::time_point started = Clock::now();
      checkpointer_->take(job.last || job.chunk.settles);
      pace_.taken(started);
      expire_originals();
    }
    if (options_.observer != nullptr) options_.observer->after(job, summary_, flow_);
  }

  // The counts since the last reset, and which pipeline last read anything.
  void save_totals(StateChanges& changes) {
    const Totals totals = summary_.totals();
    if (totals.read == std::exchange(read_at_checkpoint_, totals.read)) return;
    const auto with_earlier = [&](const char* key, std::uint64_t Totals::* count) {
      return totals.*count - totals_at_start_.*count + earlier_.value(key, std::uint64_t{0});
    };
    changes[{kRunOwner, "totals"}] = dump({{"pipeline", pipeline_.fingerprint},
                                           {"read", with_earlier("read", &Totals::read)},
                                           {"written", with_earlier("written", &Totals::written)},
                                           {"errors", with_earlier("errors", &Totals::errors)},
                                           {"dropped", with_earlier("dropped", &Totals::dropped)}});
  }

  void expire_originals() {
    const auto& spool = pipeline_.stages[pipeline_.spool_stage()].instance->traits.writes;
    if (!spool || Clock::now() < next_expiry_) return;
    next_expiry_ = Clock::now() + std::min<Clock::duration>(1h, pipeline_.keep_originals);
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(spool->root, ignored)) {
      const auto age = std::chrono::file_clock::now() - entry.last_write_time();
      const bool in_progress = entry.path().filename().native().starts_with('.');
      if (age > pipeline_.keep_originals && !in_progress) environment_.files->remove(entry.path());
    }
  }

  const Pipeline& pipeline_;
  const RunOptions& options_;
  Environment environment_;
  StateStore& store_;
  Summary& committed_;
  Summary summary_;
  Flow flow_;
  Holders holders_;
  Transactions transactions_;
  std::unique_ptr<Checkpointer> checkpointer_;  // It reads the state, so only once that is settled.
  std::vector<std::unique_ptr<Job>> jobs_;
  OpenStages open_stages_;

  std::atomic<bool> reached_end_ = false;
  CheckpointPace pace_;

  // For the thread that reads.
  bool completed_ = false;  // It reached the end, and the holders are empty.
  std::size_t jobs_since_checkpoint_ = 0;

  // For the thread that delivers.
  Json earlier_ = Json::object();
  Totals totals_at_start_;
  std::uint64_t read_at_checkpoint_ = 0;
  Clock::time_point next_expiry_;
};

}  // namespace

Summary run_pipeline(const Pipeline& pipeline, const RunOptions& options) {
  const Clock::time_point start = Clock::now();
  Summary summary = options.earlier != nullptr ? *options.earlier : Summary(pipeline);
  if (replaces_output(pipeline)) summary = Summary(pipeline);
  summary.reason.clear();
  summary.may_pass = summary.is_outage = false;
  FileSystem& files = *options.environment.files;
  std::optional<StateStore> store;
  bool ended_cleanly = false;
  try {
    store.emplace(pipeline.state_folder, files, options.environment.restart != Restart::No);
    Run(pipeline, options, *store, summary).run();
    ended_cleanly = true;
  } catch (const Interrupted& interrupted) {
    summary.outcome = Outcome::Stopped;
    log(Level::Warning, "run", interrupted.what());
  } catch (const std::exception& error) {
    summary.outcome = Outcome::Failed;
    summary.reason = hide_secrets(error.what());
    summary.is_outage = dynamic_cast<const Outage*>(&error) != nullptr;
    summary.may_pass =
        summary.is_outage || dynamic_cast<const std::system_error*>(&error) != nullptr;
  }
  if (store && !ended_cleanly) {
    try {
      settle(*store, {.files = &files});
    } catch (const std::exception& error) {
      log(Level::Debug, "run", fmt::format("the next run will tidy up: {}", error.what()));
    }
  }
  summary.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  return summary;
}

}  // namespace headrace
