"""Turns an access log into typed JSON Lines, without the requests for PDF files.

The peers read the log as CSV with spaces for commas, where Headrace parses each line. That gives
the same result while no user name or path has a space, and no request is junk.
"""

from pathlib import Path

from bench.job import Job, Peer

COLUMNS = "clientip ident auth day zone line response bytes referrer agent".split()
NUMBERS = ("response", "bytes")
DAY_FORMAT = "[%d/%b/%Y:%H:%M:%S"
ISO_FORMAT = "%Y-%m-%dT%H:%M:%SZ"


def duckdb_job(source: Path, output: Path) -> None:
    """Subtracting the offset keeps the times away from the slower type that has a zone."""
    import duckdb

    columns = {name: "BIGINT" if name in NUMBERS else "VARCHAR" for name in COLUMNS}
    with duckdb.connect() as db:
        db.execute(
            f"""
            COPY (
              SELECT clientip, ident, auth,
                     strftime(strptime(day, '{DAY_FORMAT}')
                                - to_minutes(zone_hhmm // 100 * 60 + zone_hhmm % 100),
                              '{ISO_FORMAT}') AS "timestamp",
                     parts[1] AS verb, parts[2] AS request, parts[3][6:] AS httpversion,
                     response, bytes, referrer, agent
              FROM (SELECT *, string_split(line, ' ') AS parts, zone[:5]::INTEGER AS zone_hhmm
                    FROM read_csv($source, delim = ' ', escape = '\\', nullstr = '-',
                                  header = false, auto_detect = false, columns = {columns}))
              WHERE NOT contains(parts[2], 'pdf')
            ) TO $target (FORMAT json)""",
            {"source": str(source), "target": str(output / "records/out.json")},
        )


def polars_job(source: Path, output: Path) -> None:
    import polars as pl

    schema = {name: pl.Int64() if name in NUMBERS else pl.String() for name in COLUMNS}
    lines = pl.scan_csv(source, separator=" ", has_header=False, schema=schema, null_values="-")
    parts = pl.col("line").str.split_exact(" ", 2)
    hhmm = pl.col("zone").str.head(5).cast(pl.Int64)
    offset = pl.duration(minutes=(hhmm.abs() // 100 * 60 + hhmm.abs() % 100) * hhmm.sign())
    utc = pl.col("day").str.to_datetime(DAY_FORMAT) - offset
    requests = lines.with_columns(parts.struct.rename_fields(["verb", "request", "protocol"]))
    pages = requests.unnest("line").filter(~pl.col("request").str.contains("pdf", literal=True))
    pages.select(
        pl.col("clientip", "ident", "auth"),
        utc.dt.replace_time_zone("UTC").dt.to_string(ISO_FORMAT).alias("timestamp"),
        pl.col("verb", "request"),
        pl.col("protocol").str.strip_prefix("HTTP/").alias("httpversion"),
        pl.col("response", "bytes", "referrer", "agent"),
    ).sink_ndjson(output / "records/out.json", engine="streaming")


JOB = Job(
    name="weblog",
    data="weblog",
    rows=2_000_000,
    peers=(Peer("DuckDB", "duckdb", duckdb_job), Peer("Polars", "polars", polars_job)),
)
