"""The report's section on Headrace alone: threads, more input, and very little input."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from bench.files import input_file
from bench.job import Job
from bench.jobs import USUAL, taxi
from bench.measure import Bench, Result
from bench.report import table

COPIES = 10
GROWN = ("taxi", "summary", "sort")
SMALL_ROWS = 10
METHOD = """\
Serial is the share of the one-thread time that a second thread does not shorten, 2 / gain - 1. It
includes waiting for the disk, and no number of cores can gain more than its inverse."""


def threads(bench: Bench, job: Job) -> list[str]:
    rows = bench.rows_of(job)
    source = input_file(job.data, rows).parent
    run = partial(bench.run_headrace, job, source, rows, bench.scratch / "headrace", "--threads")
    one, two = bench.interleave({count: partial(run, count) for count in "12"}).values()
    gain = one.seconds / two.seconds
    return [job.name, one.time_cell(), two.time_cell(), f"{gain:.2f}x", f"{2 / gain - 1:.0%}"]


def more_input(bench: Bench, job: Job) -> dict[str, Result]:
    """One round only: this is about memory, and writes gigabytes."""
    rows = bench.rows_of(job)
    file = input_file(job.data, rows)
    copies, output = bench.scratch / "copies", bench.scratch / "headrace"
    copies.mkdir()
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
        ["Job", "1 thread, s", "2 threads", "Gain", "Serial"],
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
