"""Splits a space-separated log into one Hive-style folder of CSV for each page."""

from pathlib import Path

from bench.job import Job, Peer

COLUMNS = """logdate logtime c_ip cs_username s_ip s_port cs_method cs_uri_stem cs_uri_query
sc_status sc_bytes cs_bytes time_taken cs_agent cs_referrer""".split()
KEY = "cs_uri_stem"


def duckdb_job(source: Path, output: Path) -> None:
    import duckdb

    with duckdb.connect() as db:
        db.execute(
            f"""COPY (FROM read_csv($source, delim = ' ', header = false, auto_detect = false,
                                   columns = {dict.fromkeys(COLUMNS, "VARCHAR")}))
               TO $target (FORMAT csv, PARTITION_BY ({KEY}))""",
            {"source": str(source), "target": str(output / "records")},
        )


def polars_job(source: Path, output: Path) -> None:
    import polars as pl

    schema = dict.fromkeys(COLUMNS, pl.String())
    log = pl.scan_csv(source, separator=" ", has_header=False, schema=schema)
    table = pl.PartitionBy(output / "records", key=KEY, include_key=False)
    log.sink_csv(table, mkdir=True, engine="streaming")


JOB = Job(
    name="partition-write",
    data="w3c",
    rows=2_000_000,
    peers=(Peer("DuckDB", "duckdb", duckdb_job), Peer("Polars", "polars", polars_job)),
)
