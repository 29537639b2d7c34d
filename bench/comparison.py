"""The report's section that sets Headrace against the peers."""

import sys
from collections.abc import Iterator, Sequence
from functools import partial

from bench.agreement import compare
from bench.files import input_file
from bench.job import Job
from bench.measure import Bench, Result
from bench.report import table

DISK = "The disk alone"
METHOD = """\
Each run is a fresh process with default settings, reads cached input and syncs its output.
Headrace is timed from launch to exit. The peers' times leave out Python's start-up, imports and
exit; their memory includes the interpreter, and any input that they map. Where a peer has two ways
to do a job, the faster counts. Speed is the faster peer's time divided by Headrace's. The disk
alone is `dd` writing and syncing as many bytes as Headrace's records. In a warm-up round, all wrote
and rejected the same records in the same order, or for a table in the same partitions."""


def measure(bench: Bench, job: Job) -> list[str]:
    """The job's row of the table."""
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

    size = sum(path.stat().st_size for path in (ours / "records").rglob("*") if path.is_file())
    runs[DISK] = partial(bench.write_and_sync, size, theirs)
    results = bench.interleave(runs)
    bench.clear(ours)
    bench.clear(theirs)

    def fastest(module: str) -> Result | None:
        ways = [results[peer.name] for peer in job.peers if peer.module == module]
        return min(ways, key=lambda result: result.seconds, default=None)

    peers = [fastest("duckdb"), fastest("polars")]
    best = min(peer.seconds for peer in peers if peer)
    return [
        job.name,
        f"{rows:,} ({file.stat().st_size / 1e6:,.0f} MB)",
        f"{written:,}" + (f", {rejected:,} rejected" if rejected else ""),
        results["Headrace"].time_cell(),
        *(f"{peer.seconds:.3f}" if peer else "" for peer in peers),
        f"{results[DISK].seconds:.3f}",
        f"**{best / results['Headrace'].seconds:.2f}x**",
        " / ".join(one.memory_cell() if one else "-" for one in (results["Headrace"], *peers)),
    ]


def section(bench: Bench, jobs: Sequence[Job]) -> Iterator[str]:
    yield "## Against DuckDB and Polars"
    yield table(
        ["Job", "Read", "Written", "Headrace, s", "DuckDB", "Polars", DISK, "Speed", "Peak MB"],
        [measure(bench, job) for job in jobs],
    )
    yield METHOD
