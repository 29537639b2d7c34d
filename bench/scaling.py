"""The report's section on Headrace alone: threads, more input, and very little input."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from bench.files import input_file
from bench.job import Job
from bench.jobs import taxi
from bench.measure import Bench, Result
from bench.report import table

COPIES = 10
SMALL_ROWS = 10


def threads(bench: Bench, job: Job) -> dict[str, Result]:
    rows = bench.rows_of(job)
    source = input_file(job.data, rows).parent
    run = partial(bench.run_headrace, job, source, rows, bench.scratch / "headrace", "--threads")
    return bench.interleave({"1 thread": partial(run, "1"), "2 threads": partial(run, "2")})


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
    cases = [(job, case) for job in jobs for case in (threads, more_input)]
    cases.append((taxi.JOB, small_input))
    rows = [
        [job.name, name, result.time_cell(), result.memory_cell()]
        for job, case in cases
        for name, result in case(bench, job).items()
    ]
    yield "## Threads and input size"
    yield table(["Job", "Case", "Seconds", "Peak MB"], rows)
