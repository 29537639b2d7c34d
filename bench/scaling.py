"""The report's section on Headrace alone: threads, more input, and very little input."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.files import CACHE, input_file
from bench.job import Job
from bench.jobs import USUAL, taxi
from bench.measure import Bench, Result, Sample
from bench.report import table

COPIES = 10
GROWN = ("taxi", "summary", "sort")
SMALL_ROWS = 10
METHOD = """\
Serial is the share of the one-thread time that a second thread does not shorten, 2 / gain - 1. It
includes waiting for the disk, and no number of cores can gain more than its inverse. The machine's
gain is that of two separate one-thread runs at once over one after the other: they share only the
hardware."""


def threads(bench: Bench, job: Job) -> list[str]:
    rows = bench.rows_of(job)
    source = input_file(job.data, rows).parent
    benches = [replace(bench, scratch=bench.scratch / side) for side in ("left", "right")]

    def run(count: str, own: Bench = benches[0]) -> Sample:
        return own.run_headrace(job, source, rows, own.scratch / "headrace", "--threads", count)

    def pair() -> Sample:
        for own in benches:
            own.clear(own.scratch / "headrace")
        with ThreadPoolExecutor() as pool:
            return max(pool.map(partial(run, "1"), benches), key=lambda sample: sample.seconds)

    for own in benches:
        own.scratch.mkdir()
    one, two, both = bench.interleave(
        {"one": partial(run, "1"), "two": partial(run, "2"), "both": pair}
    ).values()
    for own in benches:
        bench.clear(own.scratch)
    gain = one.seconds / two.seconds
    shares = [f"{gain:.2f}x", f"{2 / gain - 1:.0%}", f"{2 * one.seconds / both.seconds:.2f}x"]
    return [job.name, one.time_cell(), two.time_cell(), *shares]


def more_input(bench: Bench, job: Job) -> dict[str, Result]:
    """One round only: this is about memory, and writes gigabytes."""
    rows = bench.rows_of(job)
    file = input_file(job.data, rows)
    # Beside the input, since a link cannot cross to another file system.
    copies, output = Path(tempfile.mkdtemp(prefix="copies-", dir=CACHE)), bench.scratch / "headrace"
    for number in range(COPIES):
        (copies / f"{number}{file.suffix}").hardlink_to(file)
    run = partial(bench.run_headrace, job)
    results = replace(bench, rounds=1).interleave(
        {
            f"{rows:,} rows, once": partial(run, file.parent, rows, output),
            f"{rows * COPIES:,} rows, once": partial(run, copies, rows * COPIES, output),
        }
    )
    bench.clear(copies)
    bench.clear(output)
    return results


def small_input(bench: Bench, job: Job) -> dict[str, Result]:
    source = input_file(job.data, SMALL_ROWS).parent
    run = partial(bench.run_headrace, job, source, SMALL_ROWS, bench.scratch / "headrace")
    return bench.interleave({f"{SMALL_ROWS} rows": run})


def section(bench: Bench, jobs: Sequence[Job]) -> Iterator[str]:
    print("Measuring Headrace alone", file=sys.stderr)
    usual = [job for job in jobs if job.name in USUAL]
    yield "## Threads and input size"
    yield table(
        ["Job", "1 thread, s", "2 threads", "Gain", "Serial", "The machine's gain"],
        [threads(bench, job) for job in usual],
    )
    yield METHOD
    cases = [(job, more_input) for job in usual if job.name in GROWN] + [(taxi.JOB, small_input)]
    rows = [
        [job.name, name, result.time_cell(), result.memory_cell()]
        for job, case in cases
        for name, result in case(bench, job).items()
    ]
    yield table(["Job", "Case", "Seconds", "Peak MB"], rows)
