"""Turns the taxi CSV into JSON Lines, with every value as text."""

from pathlib import Path

from bench.job import Job, Peer
from bench.jobs.taxi import COLUMNS


def duckdb_job(source: Path, output: Path) -> None:
    import duckdb

    with duckdb.connect() as db:
        db.execute(
            f"""COPY (FROM read_csv($source, header = true, auto_detect = false,
                                   columns = {COLUMNS}, force_not_null = ['credit_card']))
               TO $target (FORMAT json)""",
            {"source": str(source), "target": str(output / "records/out.json")},
        )


def polars_job(source: Path, output: Path) -> None:
    import polars as pl

    trips = pl.scan_csv(source, infer_schema=False, empty_string_is_null=False)
    trips.sink_ndjson(output / "records/out.json", engine="streaming")


JOB = Job(
    name="convert",
    data="taxi",
    rows=2_000_000,
    peers=(Peer("DuckDB", "duckdb", duckdb_job), Peer("Polars", "polars", polars_job)),
)
