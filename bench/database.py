"""The report's section on loading PostgreSQL."""

import subprocess
import sys
from collections.abc import Iterator, Sequence

from bench.files import input_file
from bench.job import Job
from bench.make_data import TAXI_COLUMNS
from bench.measure import Bench, BenchError, Sample
from bench.servers import outage, rate_rows, rate_table, running

ROWS = 500_000
COLUMNS = ", ".join(f"{name} text" for name in TAXI_COLUMNS.split(","))

METHOD = """\
Both are timed from launch to exit, and load an empty table of text columns with no index, just
after a checkpoint of the server, which shares the machine. In a warm-up round they left the same
rows."""


def psql(url: str, *statements: str) -> list[str]:
    options = (word for statement in statements for word in ("-c", statement))
    return ["psql", "-XqAt", "-v", "ON_ERROR_STOP=1", url, *options]


def ask(url: str, *statements: str) -> str:
    return subprocess.check_output(psql(url, *statements), text=True)


def load(bench: Bench, url: str, rows: int) -> list[list[str]]:
    file = input_file("taxi", rows)

    def ours() -> Sample:
        ask(url, "TRUNCATE trips", "CHECKPOINT")
        folder = bench.scratch / "headrace"
        return bench.run_example("database-export", rows, folder, input=file.parent, database=url)

    def theirs() -> Sample:
        ask(url, "TRUNCATE trips", "CHECKPOINT")
        path = str(file).replace("'", "''")
        copy = rf"\copy trips FROM '{path}' (FORMAT csv, HEADER, FORCE_NOT_NULL (credit_card))"
        return bench.launch(psql(url, copy))[0]

    runs = {"Headrace": ours, r"psql \copy": theirs}
    contents = set()
    for run in runs.values():
        run()
        contents.add(ask(url, "SELECT count(*), sum(hashtextextended(t::text, 0)) FROM trips t"))
    if len(contents) != 1:
        raise BenchError(f"Headrace and psql loaded different rows: {contents}")
    return rate_rows(f"{rows:,} taxi rows from CSV", rows, bench.interleave(runs))


def section(bench: Bench, _jobs: Sequence[Job]) -> Iterator[str]:
    print("Comparing with psql", file=sys.stderr)
    rows = bench.rows or ROWS
    with running("postgres") as (server, url):
        ask(url, f"CREATE TABLE trips ({COLUMNS})")
        yield f"## PostgreSQL {ask(url, 'SHOW server_version').split()[0]}"
        yield rate_table(load(bench, url, rows))
        yield METHOD

        def delivered() -> int:
            return int(ask(url, "SELECT count(*) FROM trips"))

        ask(url, "TRUNCATE trips")
        yield from outage(bench, server, "database-export", ("taxi", rows), delivered, database=url)
