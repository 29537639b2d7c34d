"""Sorts all trips by amount and then by time. The peers need not keep the order of equal ones."""

from pathlib import Path

from bench.job import Job, Peer
from bench.jobs.taxi import COLUMNS


def duckdb_job(source: Path, output: Path) -> None:
    import duckdb

    with duckdb.connect() as db:
        db.execute(
            f"""COPY (FROM read_csv($source, header = true, auto_detect = false,
                                   columns = {COLUMNS})
                      ORDER BY total_amount::DOUBLE DESC, pickup_datetime)
               TO $target (FORMAT csv)""",
            {"source": str(source), "target": str(output / "records/out.csv")},
        )


def polars_job(source: Path, output: Path) -> None:
    import polars as pl

    keys = [pl.col("total_amount").cast(pl.Float64), pl.col("pickup_datetime")]
    trips = pl.scan_csv(source, infer_schema=False).sort(keys, descending=[True, False])
    trips.sink_csv(output / "records/out.csv", engine="streaming")


JOB = Job(
    name="sort",
    data="taxi",
    rows=2_000_000,
    peers=(Peer("DuckDB", "duckdb", duckdb_job), Peer("Polars", "polars", polars_job)),
    sorted_by=("total_amount", "pickup_datetime"),
)
