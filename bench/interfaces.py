"""The report's section that times each job through each way of using Headrace."""

import sys
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from bench.daemon import run_once, serving
from bench.files import input_file
from bench.job import Job
from bench.measure import Bench, BenchError, Sample
from bench.report import table

SMALL_ROWS = 1000
METHOD = f"""\
The whole input is that of the comparison. A preview is what the canvas asks of the daemon when a
pipeline is opened: a new session on the first {SMALL_ROWS:,} records of the whole input, and then a
page of the last stage. All are medians."""


def open_preview(bench: Bench, source: Path, pipeline: str) -> Sample:
    request = {"source": pipeline, "parameters": {"input": str(source)}, "records": SMALL_ROWS}
    with serving(bench) as daemon:
        start = time.perf_counter()
        result = daemon.call("POST", "previews", request)
        last_stage = list(result["stages"])[-1]
        daemon.request("GET", f"/api/v1/previews/{result['id']}/stages/{last_stage}")
        seconds = time.perf_counter() - start
    if result["rows"] != SMALL_ROWS:
        raise BenchError(f"the preview has {result['rows']:,} of {SMALL_ROWS:,} records")
    return Sample(seconds, 0)


def measure(bench: Bench, job: Job) -> list[str]:
    print(f"Timing {job.name} through each interface", file=sys.stderr)
    rows = bench.rows_of(job)
    whole, small = (input_file(job.data, count).parent for count in (rows, SMALL_ROWS))
    pipeline = bench.pipeline_of(job).read_text()

    def run(source: Path, count: int) -> Sample:
        output = bench.scratch / "headrace"
        sample = bench.run_headrace(job, source, count, output)
        bench.clear(output)
        return sample

    results = bench.interleave(
        {
            "small": partial(run, small, SMALL_ROWS),
            "preview": partial(open_preview, bench, whole, pipeline),
            "run": partial(run, whole, rows),
            "daemon": partial(run_once, bench, whole, rows, pipeline),
        }
    )
    return [job.name, *(f"{result.seconds:.3f}" for result in results.values())]


def section(bench: Bench, jobs: Sequence[Job]) -> Iterator[str]:
    yield "## Through each interface"
    yield table(
        ["Job", f"`run`, {SMALL_ROWS:,} records, s", "Preview", "`run`, whole", "Daemon, whole"],
        [measure(bench, job) for job in jobs],
    )
    yield METHOD
