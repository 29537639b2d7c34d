"""Drops heartbeats from nested JSON, adds a total and hides the email address.

The peers are given the schema, and write `"coupon":null` where an event has no coupon.
"""

from pathlib import Path

from bench.job import Job, Peer

MASK = "x" * 10


def duckdb_job(source: Path, output: Path) -> None:
    import duckdb

    with duckdb.connect() as db:
        db.execute(
            f"""
            COPY (
              SELECT * REPLACE (
                       {{name: e.user.name, email: '{MASK}', state: e.user.state}} AS "user"),
                     price_cents * quantity AS total_cents
              FROM read_json($source, format = 'newline_delimited', columns = {{
                     id: 'BIGINT', type: 'VARCHAR', "at": 'VARCHAR',
                     "user": 'STRUCT(name VARCHAR, state VARCHAR)',
                     price_cents: 'BIGINT', quantity: 'BIGINT', tags: 'VARCHAR[]',
                     agent: 'VARCHAR', coupon: 'VARCHAR'}}) AS e
              WHERE type <> 'heartbeat'
            ) TO $target (FORMAT json)""",
            {"source": str(source), "target": str(output / "records/out.json")},
        )


def polars_job(source: Path, output: Path) -> None:
    import polars as pl

    text, integer = pl.String(), pl.Int64()
    schema: dict[str, pl.DataType] = {
        "id": integer,
        "type": text,
        "at": text,
        "user": pl.Struct({"name": text, "email": text, "state": text}),
        "price_cents": integer,
        "quantity": integer,
        "tags": pl.List(text),
        "agent": text,
        "coupon": text,
    }
    events = pl.scan_ndjson(source, schema=schema).filter(pl.col("type") != "heartbeat")
    events.with_columns(
        pl.col("user").struct.with_fields(email=pl.lit(MASK)),
        total_cents=pl.col("price_cents") * pl.col("quantity"),
    ).sink_ndjson(output / "records/out.json", engine="streaming")


JOB = Job(
    name="events",
    data="events",
    rows=1_000_000,
    peers=(Peer("DuckDB", "duckdb", duckdb_job), Peer("Polars", "polars", polars_job)),
)
