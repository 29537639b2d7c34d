"""What goes wrong, and when."""

import errno
import os
import random
import sched
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bench.endurance.pipelines import Pipeline
from bench.endurance.site import Site

MEAN_PAUSE_SECONDS = 2.5
SECONDS_BETWEEN_FILLS = 40
SECONDS_BETWEEN_DAEMON_KILLS = 30
PAGE = 4096


@contextmanager
def small_disk(folder: Path, megabytes: int) -> Iterator[Path]:
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "disk", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


class Faults:
    """The seed decides the faults and their times, but not what a process is doing just then."""

    def __init__(self, site: Site, disk: Path, seed: int) -> None:
        self.site = site
        self.ballast = disk / "ballast"
        self.random = random.Random(seed)
        self.done: Counter[str] = Counter()

    def plan(self, timeline: sched.scheduler, seconds: float) -> None:
        at = 0.0
        actions = (self.kill_worker, self.kill_at_checkpoint, self.reload, self.break_file)
        while (at := at + self.random.expovariate(1 / MEAN_PAUSE_SECONDS)) < seconds:
            (action,) = self.random.choices(actions, (2, 3, 3, 1))
            timeline.enterabs(at, 0, action, (self.random.choice(self.site.pipelines),))
        for start in self.spread(seconds, SECONDS_BETWEEN_FILLS):
            # What a recovery frees is taken too, but for some room that lets a write go part way.
            length = self.random.randint(3, 10)
            for second in range(length):
                timeline.enterabs(start + second, 0, self.fill, (self.random.choice((0, 0, 1, 4)),))
            timeline.enterabs(start + length, 0, self.free)
        # The last daemon must live long enough to show a leak.
        for at in self.spread(seconds / 2, SECONDS_BETWEEN_DAEMON_KILLS):
            timeline.enterabs(at, 0, self.kill_daemon)

    def spread(self, seconds: float, apart: float) -> list[float]:
        """One time in each equal part, so that even a short run has one."""
        parts = max(1, round(seconds / apart))
        return [(part + self.random.uniform(0.1, 0.7)) * seconds / parts for part in range(parts)]

    def note(self, fault: str, about: str = "") -> None:
        self.done[fault] += 1
        with self.site.log.open("a") as log:
            print(f"-- {fault} {about}", file=log)

    def kill_worker(self, pipeline: Pipeline, wait: Callable[[], None] = lambda: None) -> None:
        if pid := self.site.daemon.call("GET", f"pipelines/{pipeline.name}").get("pid"):
            wait()
            with suppress(FileNotFoundError, ProcessLookupError):
                # It may have ended since, and its id be another process's.
                if f"PPid:\t{self.site.daemon.pid}\n" in Path(f"/proc/{pid}/status").read_text():
                    os.kill(pid, signal.SIGKILL)
                    self.note("worker kills", pipeline.name)

    def kill_at_checkpoint(self, pipeline: Pipeline) -> None:
        """At this rate, a kill at any other time mostly finds the worker waiting for input."""
        state = self.site.state / pipeline.name / "state.db"

        def wait() -> None:
            with suppress(FileNotFoundError):
                before, deadline = state.stat().st_mtime_ns, time.monotonic() + 1
                while state.stat().st_mtime_ns == before and time.monotonic() < deadline:
                    time.sleep(0.0002)

        self.kill_worker(pipeline, wait)

    def kill_daemon(self) -> None:
        self.site.expect_alive()
        self.site.end(signal.SIGKILL)
        self.note("daemon kills")
        self.site.launch()

    def reload(self, pipeline: Pipeline) -> None:
        self.note("reloads", pipeline.name)
        self.site.edit(pipeline)

    def break_file(self, pipeline: Pipeline) -> None:
        self.note("invalid edits", pipeline.name)
        self.site.file_of(pipeline).write_text(pipeline.source().replace("filter", "fitler"))

    def fill(self, spare_pages: int) -> None:
        if not self.ballast.exists():
            self.note("full disks")
        with self.ballast.open("ab", buffering=0) as ballast:
            try:
                while True:
                    ballast.write(bytes(256 * PAGE))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
            ballast.truncate(max(0, ballast.tell() - spare_pages * PAGE))

    def free(self) -> None:
        self.ballast.unlink(missing_ok=True)
