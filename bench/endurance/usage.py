"""Samples memory, descriptors and state size, and says whether they stay flat."""

import os
import statistics
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bench.endurance.site import Site
from bench.measure import memory_bytes

SHARE = 0.1
SLACK = {"memory, KB": 2000, "descriptors": 2, "state, KB": 32}
FEWEST_SAMPLES = 8

METHOD = f"""\
Each figure is the median of the second quarter of its samples, and then of the last. It may grow
by {SHARE:.0%}, plus {SLACK["memory, KB"]:,} KB of anonymous memory, {SLACK["descriptors"]} \
descriptors or {SLACK["state, KB"]} KB of state."""


@dataclass(frozen=True)
class Trend:
    measure: str
    earlier: float
    later: float

    @property
    def is_flat(self) -> bool:
        return self.later <= self.earlier * (1 + SHARE) + SLACK[self.measure]


def bytes_below(folder: Path) -> int:
    """Without files in progress, which grow for a minute at a time. None may be left at the end."""
    total = 0
    for file in folder.rglob("[!.]*"):
        with suppress(FileNotFoundError):
            total += file.stat().st_size
    return total


class Usage:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.daemon_pid = 0
        self.samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def sample(self) -> None:
        if self.daemon_pid != self.site.daemon.pid:
            self.daemon_pid = self.site.daemon.pid
            self.samples["daemon"].clear()
        self.sample_process("daemon", self.daemon_pid)
        # As a monitor would, so that the API's own leaks show.
        self.site.daemon.request("GET", "/metrics")
        for name, status in self.site.statuses().items():
            # A worker that still waits for its partitions has not reached its size.
            if status["state"] == "running" and "pid" in status and status["read"] > 0:
                self.sample_process(name, status["pid"])
                self.samples[name]["state, KB"].append(bytes_below(self.site.state / name) / 1000)

    def sample_process(self, name: str, pid: int) -> None:
        with suppress(OSError, ValueError):  # It has just ended.
            self.samples[name]["memory, KB"].append(memory_bytes(pid, "RssAnon") / 1000)
            self.samples[name]["descriptors"].append(len(os.listdir(f"/proc/{pid}/fd")))

    def trends(self, name: str) -> Iterator[Trend]:
        """Leaves out a measure with too few samples."""
        for measure, values in self.samples[name].items():
            if len(values) >= FEWEST_SAMPLES:
                quarter = len(values) // 4
                earlier, later = values[quarter : 2 * quarter], values[-quarter:]
                yield Trend(measure, statistics.median(earlier), statistics.median(later))
