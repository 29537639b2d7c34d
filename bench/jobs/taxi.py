"""Names each card's issuer, masks its number, and rejects card payments that have none.

The peers test prefixes and slice where the pipelines use regexes: for numbers that are all
digits, the result is the same.
"""

from functools import partial
from pathlib import Path

from bench.job import Job, Peer
from bench.make_data import TAXI_COLUMNS

# Naming the columns spares DuckDB its sniffing of the file.
COLUMNS = dict.fromkeys(TAXI_COLUMNS.split(","), "VARCHAR")
ISSUERS = {
    "Visa": ["4"],
    "MasterCard": ["51", "52", "53", "54", "55"],
    "AMEX": ["34", "37"],
    "Diners Club": ["300", "301", "302", "303", "304", "305", "36", "38"],
    "Discover": ["6011", "65"],
    "JCB": ["2131", "1800", "35"],
}
REJECTED = "payment_type = 'CRD' AND credit_card IS NULL"


def duckdb_job(source: Path, output: Path, *, scan_once: bool) -> None:
    """An ordered COPY has one target, so the rejected rows cost a second scan or a table."""
    import duckdb

    cases = " ".join(
        f"WHEN starts_with(credit_card, '{prefix}') THEN '{issuer}'"
        for issuer, prefixes in ISSUERS.items()
        for prefix in prefixes
    )
    accepted = f"""
        SELECT * REPLACE (
                 CASE WHEN payment_type = 'CRD'
                      THEN repeat('x', strlen(credit_card) - 4) || right(credit_card, 4)
                      ELSE credit_card END AS credit_card),
               CASE WHEN payment_type <> 'CRD' THEN 'n/a' {cases} ELSE 'Other' END
                 AS credit_card_type
        FROM trips WHERE NOT ({REJECTED})"""
    with duckdb.connect() as db:
        trips = db.read_csv(str(source), header=True, auto_detect=False, columns=COLUMNS)
        if scan_once:
            trips.to_table("trips")
        else:
            trips.to_view("trips")
        db.execute(f"COPY ({accepted}) TO ?", [str(output / "records/out.csv")])
        db.execute(f"COPY (FROM trips WHERE {REJECTED}) TO ?", [str(output / "errors/err.csv")])


def polars_job(source: Path, output: Path, *, scan_once: bool) -> None:
    """The sinks share one scan only if subplan elimination, which removes the cache, is off."""
    import polars as pl

    number = pl.col("credit_card")
    by_card = pl.col("payment_type") == "CRD"
    rejected = by_card & number.is_null()
    issuer = pl.lit("Other")
    for name, prefixes in reversed(ISSUERS.items()):
        matches = pl.any_horizontal(number.str.starts_with(prefix) for prefix in prefixes)
        issuer = pl.when(matches).then(pl.lit(name)).otherwise(issuer)
    masked = number.str.tail(4).str.pad_start(number.str.len_bytes(), "x")

    trips = pl.scan_csv(source, infer_schema=False).cache()
    accepted = trips.filter(~rejected).with_columns(
        credit_card=pl.when(by_card).then(masked).otherwise(number),
        credit_card_type=pl.when(by_card).then(issuer).otherwise(pl.lit("n/a")),
    )
    sinks = [
        accepted.sink_csv(output / "records/out.csv", lazy=True),
        trips.filter(rejected).sink_csv(output / "errors/err.csv", lazy=True),
    ]
    flags = pl.QueryOptFlags(comm_subplan_elim=not scan_once)
    pl.collect_all(sinks, engine="streaming", optimizations=flags)


JOB = Job(
    name="taxi",
    data="taxi",
    rows=2_000_000,
    peers=(
        Peer("DuckDB, two scans", "duckdb", partial(duckdb_job, scan_once=False)),
        Peer("DuckDB, one scan to a table", "duckdb", partial(duckdb_job, scan_once=True)),
        Peer("Polars, two scans", "polars", partial(polars_job, scan_once=False)),
        Peer("Polars, one scan", "polars", partial(polars_job, scan_once=True)),
    ),
)
