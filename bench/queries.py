"""The report's section on loading an indexed table, and looking rows up in it over HTTP."""

import http.client
import json
import random
import shutil
import sqlite3
import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from bench.daemon import Daemon, serving
from bench.files import example, input_file
from bench.job import Job
from bench.measure import Bench, BenchError, Sample
from bench.report import table

ROWS = 841_400
LOOKUPS = 2000
PATH = "/api/v1/pipelines/people/queries/people_by_zip"

METHOD = f"""\
The load is timed from launch to exit, into a new SQLite file. A lookup is timed in Python's
`http.client` on loopback, until the whole answer has arrived. Each of {LOOKUPS:,} asks for a random
ZIP code of the table with the read-only token, and its rows are counted against SQLite's own."""


def people_by_zip(database: Path) -> dict[str, int]:
    with closing(sqlite3.connect(database)) as connection:
        if not connection.execute("PRAGMA index_list(people)").fetchall():
            raise BenchError("the table has no index")
        return dict(connection.execute("SELECT zip, count(*) FROM people GROUP BY zip"))


def look_up(daemon: Daemon, counts: dict[str, int], *, keeps_alive: bool) -> str:
    headers = {"Authorization": f"Bearer {(daemon.folder / '.headrace/read_token').read_text()}"}
    times = []
    with closing(http.client.HTTPConnection(daemon.address, timeout=60)) as connection:
        for code in random.Random(1).choices(list(counts), k=LOOKUPS):
            start = time.perf_counter()
            connection.request("GET", f"{PATH}?zip={code}", headers=headers)
            response = connection.getresponse()
            answer = response.read()
            times.append(1000 * (time.perf_counter() - start))
            if response.status != http.HTTPStatus.OK or len(json.loads(answer)) != counts[code]:
                raise BenchError(f"a wrong answer for {code}: {answer.decode()}")
            if not keeps_alive:
                connection.close()
    slow = statistics.quantiles(times, n=100)[-1]
    return f"median {statistics.median(times):.2f} ms, 99th percentile {slow:.2f} ms"


def section(bench: Bench, _jobs: Sequence[Job]) -> Iterator[str]:
    print("Measuring a published query", file=sys.stderr)
    rows = bench.rows or ROWS
    source, folder = input_file("people", rows).parent, bench.scratch / "people"
    database = folder / "people.db"

    def load() -> Sample:
        return bench.run_example(
            "people", rows, folder, input=source, database=f"sqlite:{database}"
        )

    load()
    loads = bench.interleave({"load": load})["load"]
    counts = people_by_zip(database)
    if sum(counts.values()) != rows:
        raise BenchError(f"the table has {sum(counts.values()):,} of {rows:,} rows")
    with serving(bench) as daemon:
        shutil.copy(example("people"), daemon.folder)
        database.rename(daemon.folder / database.name)
        kept, fresh = (look_up(daemon, counts, keeps_alive=keeps) for keeps in (True, False))
    bench.clear(folder)
    yield "## Load, index and publish"
    yield table(
        ["Case", "Measured", "Target, at most"],
        [
            [
                f"load and index {rows:,} people",
                f"{loads.time_cell()} s, {loads.memory_cell()} MB",
                "2 s",
            ],
            [f"look up a ZIP code, {rows / len(counts):.0f} rows on average", kept, "2 ms"],
            ["the same with a new connection each time", fresh, "2 ms"],
        ],
    )
    yield METHOD
