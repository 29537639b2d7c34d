"""Times fresh processes, and takes their peak memory."""

import json
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bench.files import example, sync
from bench.job import Job, Peer


class BenchError(Exception):
    """A run failed or gave a wrong result, so its time means nothing."""


def wait_until(condition: Callable[[], bool], pause: float = 0.005) -> None:
    deadline = time.monotonic() + 600
    while not condition():
        if time.monotonic() > deadline:
            raise BenchError("Headrace did not get there in ten minutes")
        time.sleep(pause)


def cpu_seconds(pids: Sequence[int]) -> float:
    """From the scheduler, since clock ticks miss most short wake-ups."""
    threads = [thread for pid in pids for thread in Path(f"/proc/{pid}/task").iterdir()]
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def memory_bytes(pid: int, field: str) -> int:
    """`field` is VmRSS for the present size, or VmHWM for the peak."""
    words = Path(f"/proc/{pid}/status").read_text().split()
    return int(words[words.index(f"{field}:") + 1]) * 1024


@dataclass(frozen=True)
class Sample:
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Result:
    samples: list[Sample]

    @property
    def seconds(self) -> float:
        return statistics.median(sample.seconds for sample in self.samples)

    def time_cell(self) -> str:
        times = [sample.seconds for sample in self.samples]
        return f"{self.seconds:.3f} ({min(times):.3f} to {max(times):.3f})"

    def memory_cell(self) -> str:
        return f"{max(sample.peak_bytes for sample in self.samples) / 1e6:,.0f}"


@dataclass(frozen=True)
class Bench:
    """What every section of the report is given."""

    headrace: Path
    scratch: Path
    rounds: int
    rows: int | None

    def rows_of(self, job: Job) -> int:
        return self.rows or job.rows

    def clear(self, folder: Path) -> None:
        """Deletes earlier output, durably, so that the next run's sync does not pay for that."""
        if folder.exists():
            shutil.rmtree(folder)
        sync(self.scratch)

    def launch(self, command: Sequence[str | Path]) -> tuple[Sample, str]:
        """Runs a command, and returns its measurements and standard output.

        A child's peak memory starts from that of the process that forked it, so GNU time, which
        is tiny, does the fork and the wait4.
        """
        usage = self.scratch / "usage"
        start = time.perf_counter()
        done = subprocess.run(
            ["/usr/bin/time", "-f", "%M", "-o", usage, *command], capture_output=True, text=True
        )
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            raise BenchError(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
        return Sample(seconds, int(usage.read_text()) * 1024), done.stdout

    def run_command(self, pipeline: Path, state: Path, **parameters: object) -> list[str | Path]:
        options = (word for name, value in parameters.items() for word in ("-p", f"{name}={value}"))
        return [self.headrace, "run", pipeline, "--json", "--state", state, *options]

    def run_example(
        self, name: str | Path, rows: int, folder: Path, *more: str, **parameters: object
    ) -> Sample:
        """Runs an example or a file, which must read `rows` records, with its state in `folder`."""
        self.clear(folder)
        file = name if isinstance(name, Path) else example(name)
        command = self.run_command(file, folder / "state", **parameters)
        sample, summary = self.launch([*command, *more])
        if (read := json.loads(summary)["read"]) != rows:
            raise BenchError(f"{name}: Headrace read {read:,} of {rows:,} records")
        return sample

    def pipeline_of(self, job: Job) -> Path:
        if isinstance(job.pipeline, str):
            return example(job.pipeline or job.name)
        file = self.scratch / f"{job.name}.yaml"
        file.write_text(json.dumps(job.pipeline))
        return file

    def run_headrace(self, job: Job, source: Path, rows: int, output: Path, *more: str) -> Sample:
        """Runs the job's pipeline on the folder `source`, which holds `rows` records."""
        pipeline = self.pipeline_of(job)
        return self.run_example(pipeline, rows, output, *more, input=source, output=output)

    def run_peer(self, job: Job, peer: Peer, file: Path, output: Path) -> Sample:
        self.clear(output)
        command = [sys.executable, "-P", "-m", "bench.peer", job.name, peer.name]
        sample, seconds = self.launch([*command, file, output])
        return replace(sample, seconds=float(seconds.splitlines()[-1]))

    def write_and_sync(self, size: int, folder: Path) -> Sample:
        """What the disk alone takes for an output of that size."""
        self.clear(folder)
        folder.mkdir()
        copy = ["dd", "if=/dev/zero", f"of={folder}/zeros", "bs=1M", f"count={size}B", "conv=fsync"]
        return self.launch(copy)[0]

    def interleave(self, runs: Mapping[str, Callable[[], Sample]]) -> dict[str, Result]:
        """Does each run once a round. The order rotates, so that drift favours none of them."""
        names = list(runs)
        results = {name: Result([]) for name in names}
        for _ in range(self.rounds):
            for name in names:
                results[name].samples.append(runs[name]())
            names.append(names.pop(0))
        return results
