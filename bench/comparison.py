"""The report's section that sets Headrace against the peers."""

import sys
from collections.abc import Iterator, Sequence
from functools import partial

from bench.agreement import compare
from bench.files import input_file
from bench.job import Job
from bench.measure import Bench
from bench.report import table

METHOD = """\
Each run is a fresh process with default settings, reads cached input and syncs its output.
Headrace is timed from launch to exit. The peers' times leave out Python's start-up, imports and
exit; their memory includes the interpreter, and any input that they map. Speed is the fastest
peer's time divided by the row's. In a warm-up round, all wrote and rejected the same records in
the same order, or for a table in the same partitions:"""


def measure(bench: Bench, job: Job) -> tuple[list[list[str]], str]:
    """The job's rows of the table, and a line on what it read and wrote."""
    rows = bench.rows_of(job)
    file = input_file(job.data, rows)
    print(f"Comparing {job.name}", file=sys.stderr)
    ours, theirs = bench.scratch / "headrace", bench.scratch / "peer"
    runs = {"Headrace": partial(bench.run_headrace, job, file.parent, rows, ours)}
    runs |= {peer.name: partial(bench.run_peer, job, peer, file, theirs) for peer in job.peers}

    runs["Headrace"]()
    for peer in job.peers:
        runs[peer.name]()
        written, rejected = compare(ours, theirs, f"{job.name}: {peer.name}", job.sorted_by)

    results = bench.interleave(runs)
    bench.clear(ours)
    bench.clear(theirs)
    best = min(results[peer.name].seconds for peer in job.peers)
    cells = [
        [job.name, name, result.time_cell(), f"{best / result.seconds:.2f}x", result.memory_cell()]
        for name, result in results.items()
    ]
    read = f"{rows:,} read ({file.stat().st_size / 1e6:,.0f} MB)"
    return cells, f"- {job.name}: {read}, {written:,} written, {rejected:,} rejected"


def section(bench: Bench, jobs: Sequence[Job]) -> Iterator[str]:
    measured = [measure(bench, job) for job in jobs]
    yield "## Against DuckDB and Polars"
    yield table(
        ["Job", "Engine", "Seconds", "Speed", "Peak MB"],
        (row for rows, _ in measured for row in rows),
    )
    yield METHOD
    yield "\n".join(counts for _, counts in measured)
