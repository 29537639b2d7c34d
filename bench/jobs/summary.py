"""Counts the trips and sums their times by vendor and payment, the largest group first."""

from pathlib import Path

from bench.job import Job, Peer
from bench.jobs.taxi import COLUMNS


def duckdb_job(source: Path, output: Path) -> None:
    import duckdb

    with duckdb.connect() as db:
        db.execute(
            f"""COPY (SELECT vendor_id, payment_type, count(*) AS n,
                             sum(trip_time_in_secs::BIGINT)::BIGINT AS seconds
                      FROM read_csv($source, header = true, auto_detect = false,
                                    columns = {COLUMNS})
                      GROUP BY ALL ORDER BY n DESC, vendor_id, payment_type)
               TO $target (FORMAT json)""",
            {"source": str(source), "target": str(output / "records/out.json")},
        )


def polars_job(source: Path, output: Path) -> None:
    import polars as pl

    keys = ["vendor_id", "payment_type"]
    trips = pl.scan_csv(
        source, infer_schema=False, schema_overrides={"trip_time_in_secs": pl.Int64}
    )
    groups = trips.group_by(keys).agg(n=pl.len(), seconds=pl.col("trip_time_in_secs").sum())
    groups.sort(["n", *keys], descending=[True, False, False]).sink_ndjson(
        output / "records/out.json", engine="streaming"
    )


JOB = Job(
    name="summary",
    data="taxi",
    rows=2_000_000,
    peers=(Peer("DuckDB", "duckdb", duckdb_job), Peer("Polars", "polars", polars_job)),
)
