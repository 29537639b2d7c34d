"""Jobs on unusual input, and pipelines of unusual shape."""

from collections.abc import Mapping
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from bench.job import Job, Peer

if TYPE_CHECKING:
    import polars

Stages = Mapping[str, Mapping[str, object]]
CHAIN = 30
BRANCHES = 10


def pipeline(source: str, stages: Stages) -> dict[str, object]:
    return {
        "version": 1,
        "parameters": {"input": "in", "output": "out"},
        "max_errors": "100%",
        "stages": {"source": {"type": "directory", "path": "${input}", "format": source}, **stages},
        "errors": {"type": "local_fs", "path": "${output}/errors"},
    }


def files(after: str, written: str, folder: str = "", **more: object) -> dict[str, object]:
    path = "${output}/records/" + folder
    return {"type": "local_fs", "inputs": [after], "path": path, "format": written, **more}


def duckdb_csv(source: Path, output: Path, *, statements: list[str]) -> None:
    """The statements read the view `input`, and may name `{output}`."""
    import duckdb

    with source.open() as text:
        names = text.readline().strip().replace('"', "").split(",")
    with duckdb.connect() as db:
        columns = dict.fromkeys(names, "VARCHAR")
        rows = db.read_csv(
            str(source),
            header=True,
            auto_detect=False,
            columns=columns,
            quotechar='"',
            escapechar='"',
            allow_quoted_nulls=False,
        )
        rows.to_view("input")
        for statement in statements:
            db.execute(statement.format(output=output))


def duckdb_peer(*statements: str) -> Peer:
    return Peer("DuckDB", "duckdb", partial(duckdb_csv, statements=list(statements)))


def scan(source: Path) -> polars.LazyFrame:
    import polars as pl

    return pl.scan_csv(source, infer_schema=False)


def polars_to_json(source: Path, output: Path) -> None:
    scan(source).sink_ndjson(output / "records/out.json", engine="streaming")


def to_json(data: str, rows: int) -> Job:
    peers = (
        duckdb_peer("COPY (FROM input) TO '{output}/records/out.json'"),
        Peer("Polars", "polars", polars_to_json),
    )
    return Job(data, data, rows, peers, "convert")


def duckdb_json(source: Path, output: Path) -> None:
    """It has no schema to go by, so it parses each line as JSON and writes that again."""
    import duckdb

    with duckdb.connect() as db:
        db.execute(
            """COPY (SELECT json(json) FROM read_ndjson_objects($source))
               TO $target (FORMAT csv, HEADER false, QUOTE '', ESCAPE '', DELIMITER '\t')""",
            {"source": str(source), "target": str(output / "records/out.json")},
        )


def polars_failing(source: Path, output: Path) -> None:
    import polars as pl

    trips, has_card = scan(source).cache(), pl.col("credit_card").is_not_null()
    sinks = [
        trips.filter(has_card).sink_csv(output / "records/out.csv", lazy=True),
        trips.filter(~has_card).sink_csv(output / "errors/err.csv", lazy=True),
    ]
    pl.collect_all(
        sinks, engine="streaming", optimizations=pl.QueryOptFlags(comm_subplan_elim=False)
    )


def polars_chain(source: Path, output: Path) -> None:
    import polars as pl

    rows = scan(source).with_columns(pl.col("passenger_count").cast(pl.Int64))
    for step in range(CHAIN):
        rows = rows.with_columns(passenger_count=(pl.col("passenger_count") * 3 + step) % 1000)
    rows.sink_csv(output / "records/out.csv", engine="streaming")


def chain() -> Job:
    names = ["source", *(f"step{step}" for step in range(CHAIN))]
    stages: dict[str, Mapping[str, object]] = {"files": files(names[-1], "csv")}
    sql = "passenger_count::BIGINT"
    for step, (before, name) in enumerate(pairwise(names)):
        count = f"${{(record.passenger_count * 3 + {step}) % 1000}}"
        stages[name] = {
            "type": "expression",
            "inputs": [before],
            "fields": {"/passenger_count": count},
        }
        sql = f"({sql} * 3 + {step}) % 1000"
    copy = f"COPY (SELECT * REPLACE ({sql} AS passenger_count) FROM input)"
    peers = (
        duckdb_peer(copy + " TO '{output}/records/out.csv'"),
        Peer("Polars", "polars", polars_chain),
    )
    return Job("chain", "taxi", 1_000_000, peers, pipeline("csv", stages))


def polars_fan_out(source: Path, output: Path) -> None:
    import polars as pl

    trips = scan(source).cache()
    targets = (output / f"records/{branch}/out.csv" for branch in range(BRANCHES))
    sinks = [trips.sink_csv(target, mkdir=True, lazy=True) for target in targets]
    pl.collect_all(sinks, engine="streaming")


def fan_out() -> Job:
    stages = {f"files{branch}": files("source", "csv", str(branch)) for branch in range(BRANCHES)}
    copies = (
        f"COPY trips TO '{{output}}/records/{branch}' (FORMAT csv, PER_THREAD_OUTPUT)"
        for branch in range(BRANCHES)
    )
    peers = (
        duckdb_peer("CREATE TABLE trips AS FROM input", *copies),
        Peer("Polars", "polars", polars_fan_out),
    )
    return Job("fan-out", "taxi", 200_000, peers, pipeline("csv", stages))


def polars_partitions(source: Path, output: Path) -> None:
    import polars as pl

    table = pl.PartitionBy(output / "records", key="key", include_key=False)
    scan(source).sink_csv(table, mkdir=True, engine="streaming")


COPY_JSON = pipeline("json", {"files": files("source", "json")})
DUCKDB_JSON = Peer("DuckDB", "duckdb", duckdb_json)
HAS_CARD = ["${record.credit_card != ''}"]

JOBS = (
    to_json("quoted", 1_000_000),
    to_json("wide", 40_000),
    to_json("narrow", 5_000_000),
    to_json("prose", 100_000),
    # Polars takes over ten times as long on the first, and would need a column for every key.
    Job("deep", "deep", 500_000, (DUCKDB_JSON,), COPY_JSON),
    Job("scattered", "scattered", 500_000, (DUCKDB_JSON,), COPY_JSON),
    Job(
        "failing",
        "taxi",
        500_000,
        (
            duckdb_peer(
                "COPY (FROM input WHERE credit_card NOTNULL) TO '{output}/records/out.csv'",
                "COPY (FROM input WHERE credit_card ISNULL) TO '{output}/errors/err.csv'",
            ),
            Peer("Polars", "polars", polars_failing),
        ),
        pipeline("csv", {"files": files("source", "csv", preconditions=HAS_CARD)}),
    ),
    chain(),
    fan_out(),
    Job(
        "partitions",
        "narrow",
        5_000_000,
        (
            duckdb_peer("COPY (FROM input) TO '{output}/records' (FORMAT csv, PARTITION_BY (key))"),
            Peer("Polars", "polars", polars_partitions),
        ),
        pipeline("csv", {"files": files("source", "csv", partition_by=["/key"])}),
    ),
)
