"""Runs the same pipelines under two daemons, and judges the result.

The rough one has the faults. They keep its workers young, which would hide a leak, so the calm
one has none.
"""

import sched
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from bench.broker import Broker
from bench.endurance import usage
from bench.endurance.accounts import Account, account_for
from bench.endurance.faults import Faults, small_disk
from bench.endurance.feed import BATCH_SECONDS, Feed
from bench.endurance.pipelines import Ends, Pipeline, is_dropped, make_pipelines
from bench.endurance.site import Site
from bench.endurance.usage import Usage
from bench.report import table
from bench.servers import running

PARTITIONS = 3
SAMPLE_SECONDS = 1
PATIENCE_SECONDS = 90
HEADER = ["Daemon", "Pipeline", "Written", "Errors", "Lost", "Repeated", "Wrong", *usage.SLACK]


def patiently(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (holds := condition()) and time.monotonic() < deadline:
        time.sleep(BATCH_SECONDS)
    return holds


class Trial:
    def __init__(self, stack: ExitStack, headrace: Path, scratch: Path, minutes: int) -> None:
        self.seconds = 60 * minutes
        self.problems: list[str] = []
        self.disk = stack.enter_context(small_disk(scratch / "disk", 32 + 16 * minutes))
        _, database = stack.enter_context(running("postgres"))
        _, brokers = stack.enter_context(running("kafka"))
        broker = Broker(brokers)

        def new_topic() -> str:
            return stack.enter_context(broker.topic(PARTITIONS))

        self.feed = Feed(scratch / "logs/app.log", brokers, new_topic(), database)
        ends = Ends(self.feed, broker, new_topic, scratch)

        def new_site(name: str, disk: Path) -> Site:
            pipelines = make_pipelines(ends, disk / "out")
            site = Site(name, [headrace], scratch / name, disk / "state", pipelines)
            stack.enter_context(closing(site)).start_all()
            return site

        self.rough = new_site("rough", self.disk)
        self.calm = new_site("calm", scratch / "calm")
        self.usages = [Usage(self.rough), Usage(self.calm)]

    def run(self, seed: int) -> Iterator[str]:
        faults = Faults(self.rough, self.disk, seed)
        self.endure(faults)
        faults.free()
        self.recover()
        for watched in self.usages:
            self.finish(watched.site)
        if "No space left on device" not in self.rough.log.read_text():
            self.problems.append("no pipeline met the full disk")
        fed = self.feed.records
        yield (
            f"Seed {seed}, {self.seconds} s: {len(fed):,} records for each pipeline, of which "
            f"{sum(map(is_dropped, fed)):,} are dropped on purpose.\nThe rough daemon had "
            f"{', '.join(f'{count} {fault}' for fault, count in sorted(faults.done.items()))}."
        )
        yield table(HEADER, [row for watched in self.usages for row in self.judge(watched)])
        yield usage.METHOD

    def endure(self, faults: Faults) -> None:
        start = time.monotonic()
        timeline = sched.scheduler(lambda: time.monotonic() - start)
        for batch in range(int(self.seconds / BATCH_SECONDS)):
            timeline.enterabs(batch * BATCH_SECONDS, 0, self.feed.give_batch)
        for second in range(0, self.seconds, SAMPLE_SECONDS):
            for watched in self.usages:
                timeline.enterabs(second + BATCH_SECONDS / 2, 0, watched.sample)
        for second in range(0, self.seconds, 60):
            progress = f"Minute {second // 60 + 1} of {self.seconds // 60}"
            timeline.enterabs(second, 0, print, (progress,), {"file": sys.stderr})
        faults.plan(timeline, self.seconds)
        timeline.run()

    def recover(self) -> None:
        """Every pipeline must come back by itself, and take over one last edit."""
        old_workers: set[int | None] = set()

        def all_run() -> bool:
            self.feed.give_batch()
            return all(
                status["state"] == "running" and status.get("pid") not in old_workers
                for status in self.rough.statuses().values()
            )

        if patiently(all_run):
            old_workers = {None, *(status.get("pid") for status in self.rough.statuses().values())}
            for pipeline in self.rough.pipelines:
                self.rough.edit(pipeline)
            patiently(all_run)
        self.feed.give_batch()

    def finish(self, site: Site) -> None:
        waiting = list(site.pipelines)

        def all_delivered() -> bool:
            waiting[:] = [each for each in waiting if account_for(each, self.feed.records).lost]
            return not waiting

        patiently(all_delivered)
        statuses = site.statuses()
        for pipeline in site.pipelines:
            status = statuses[pipeline.name]
            if status["state"] != "running":
                self.blame(site, pipeline.name, f"it is {status['state']}: {status.get('reason')}")
            self.check_history(site, pipeline)
        if (code := site.end(signal.SIGTERM)) != 0:
            self.blame(site, "daemon", f"it exited with {code}")

    def check_history(self, site: Site, pipeline: Pipeline) -> None:
        for run in site.history(pipeline):
            reason = run.get("reason", "")
            if site is self.calm:
                self.blame(site, pipeline.name, f"a run ended: {reason}")
            elif reason.startswith("its process") and "signal 9" not in reason:
                self.blame(site, pipeline.name, reason)
            # A window holds records from one run to the next.
            counted = sum(run.get(count, 0) for count in ("written", "errors", "dropped"))
            if not pipeline.has_windows and run.get("read", 0) != counted:
                self.blame(site, pipeline.name, f"the counts of a run do not add up: {run}")

    def judge(self, watched: Usage) -> Iterator[Sequence[str]]:
        site = watched.site
        yield [site.name, "the daemon itself", *[""] * 5, *self.trend_cells(watched, "daemon"), ""]
        for pipeline in site.pipelines:
            account = account_for(pipeline, self.feed.records)
            if left := [*pipeline.output.rglob(".*"), *(site.state / pipeline.name).rglob(".*")]:
                account.problems.append(f"{len(left)} hidden files are left, as {left[0].name}")
            for problem in account.problems:
                self.blame(site, pipeline.name, problem)
            trends = self.trend_cells(watched, pipeline.name)
            yield [site.name, pipeline.name, *count_cells(account), *trends]

    def trend_cells(self, watched: Usage, name: str) -> list[str]:
        trends = list(watched.trends(name))
        if not trends:
            self.blame(watched.site, name, "it ran too seldom to be measured")
        for trend in trends:
            if not trend.is_flat:
                self.blame(watched.site, name, f"not flat: {trend.measure}")
        return [f"{trend.earlier:,.0f} to {trend.later:,.0f}" for trend in trends]

    def blame(self, site: Site, name: str, problem: str) -> None:
        self.problems.append(f"{site.name} {name}: {problem}")


def count_cells(account: Account) -> list[str]:
    counts = (account.written, account.errors, account.lost, account.repeated, account.wrong)
    return [f"{count:,}" for count in counts]
