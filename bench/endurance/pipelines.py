"""The pipelines that are run, and how to read back what each delivered."""

import gzip
import json
import sqlite3
import subprocess
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bench.broker import Broker, new_name
from bench.database import ask
from bench.endurance.feed import COLUMNS, TABLE, Feed, Record

type Stage = dict[str, Any]

WINDOW_SECONDS = 2
# The ids come out right only if the script's state is as exactly once as the files.
RENUMBER = """\
for record in records:
    record.value['id'] = state['last'] = state.get('last', -1) + 1
    output.write(record)
"""


def is_rejected(record: Record) -> bool:
    return bool(record["id"] % 97 == 0)


def is_dropped(record: Record) -> bool:
    return not is_rejected(record) and record["id"] % 10 == 3


def published(folder: Path) -> list[Record]:
    records: list[Record] = []
    for file in folder.rglob("[!.]*.json*"):
        content = file.read_bytes()
        lines = (gzip.decompress(content) if file.suffix == ".gz" else content).splitlines()
        records += map(json.loads, lines)
    return records


def files_in(folder: Path) -> Stage:
    return {"type": "local_fs", "path": str(folder), "max_age": "4s", "max_idle": "1s"}


@dataclass(frozen=True)
class Destination:
    stage: Stage
    read: Callable[[], list[Record]]


@dataclass
class Pipeline:
    """Each rejects and drops the same records, and marks the rest with its file's edition."""

    name: str
    output: Path
    origin: Stage
    destination: Destination
    first: Stage | None = None
    has_windows: bool = False
    may_repeat: bool = False
    edition: int = field(default=0, init=False)

    def source(self) -> str:
        row = {
            "origin": self.origin,
            **({"first": self.first} if self.first else {}),
            "mark": {
                "type": "expression",
                "preconditions": ["${record.id % 97 != 0}"],
                "fields": {"/edition": f"${{{self.edition}}}"},
            },
            "keep": {"type": "filter", "condition": "${record.id % 10 != 3}"},
        }
        stages: dict[str, Stage] = {}
        inputs: Stage = {}
        for name, stage in row.items():
            stages[name] = stage | inputs
            inputs = {"inputs": [name]}
        if self.has_windows:
            stages["windows"] = windows() | inputs
            stages["late"] = files_in(self.output / "late") | {"inputs": ["windows.late"]}
            inputs = {"inputs": ["windows.on_time"]}
        stages["destination"] = self.destination.stage | inputs
        errors = files_in(self.output / "errors")
        document = {"version": 1, "keep_originals": "10s", "stages": stages, "errors": errors}
        return json.dumps(document, indent=2)

    def rejected(self) -> list[Record]:
        return [error["record"] for error in published(self.output / "errors")]

    def late(self) -> list[Record]:
        return published(self.output / "late")


def windows() -> Stage:
    return {
        "type": "aggregate",
        "window": {"size": f"{WINDOW_SECONDS}s", "time": "/at", "lateness": "1s", "late": "route"},
        "group_by": ["/key"],
        "fields": {
            "/count": "count",
            "/sum": {"function": "sum", "of": "/id"},
            "/edition": {"function": "max", "of": "/edition"},
        },
    }


@dataclass(frozen=True)
class Ends:
    """Makes origins and destinations, each with a folder, group, topic or table of its own."""

    feed: Feed
    broker: Broker
    new_topic: Callable[[], str]
    scratch: Path

    def directory(self) -> Stage:
        # The ledger remembers each file for as long as it is there.
        return {
            "type": "directory",
            "path": str(self.feed.new_folder(self.scratch / "in" / new_name())),
            "format": "json",
            "after_read": "delete",
            "quiet_period": "1s",
        }

    def tail(self) -> Stage:
        return {"type": "tail", "path": str(self.feed.log), "format": "json"}

    def consumer(self) -> Stage:
        place = {"brokers": self.feed.brokers, "topics": [self.feed.topic], "group": new_name()}
        return {"type": "kafka_consumer", "format": "json", **place}

    def query(self) -> Stage:
        place = {"url": self.feed.database, "table": TABLE}
        return {"type": "database_query", "cursor": ["id"], "poll_interval": "1s", **place}

    def producer(self) -> Destination:
        topic = self.new_topic()

        def read() -> list[Record]:
            copy = self.scratch / topic
            command = self.broker.consume_command(topic, copy, "isolation.level=read_committed")
            subprocess.run(command, check=True, timeout=120)
            return list(map(json.loads, copy.read_bytes().splitlines()))

        stage = {"type": "kafka_producer", "brokers": self.feed.brokers, "topic": topic}
        return Destination(stage, read)

    def postgres(self) -> Destination:
        # No key, which would turn a repeated row away.
        url, table = self.feed.database, f"t{new_name()}"
        ask(url, f"CREATE TABLE {table} ({COLUMNS}, edition int)")

        def read() -> list[Record]:
            return list(map(json.loads, ask(url, f"SELECT to_json(t) FROM {table} t").splitlines()))

        return Destination({"type": "database_table", "url": url, "table": table}, read)


def files(output: Path, **settings: str) -> Destination:
    folder = output / "records"
    return Destination(files_in(folder) | settings, lambda: published(folder))


def sqlite(output: Path) -> Destination:
    file = output / "records.db"
    output.mkdir(parents=True)
    with closing(sqlite3.connect(file)) as database:
        database.execute(f"CREATE TABLE records ({COLUMNS}, edition int)")

    def read() -> list[Record]:
        with closing(sqlite3.connect(file, timeout=60)) as database:
            database.row_factory = sqlite3.Row
            return list(map(dict, database.execute("SELECT * FROM records")))

    stage = {"type": "database_table", "url": f"sqlite:{file}", "table": "records"}
    return Destination(stage, read)


def make_pipelines(ends: Ends, outputs: Path) -> list[Pipeline]:
    def pipeline(
        name: str, origin: Stage, destination: Callable[[Path], Destination], **more: Any
    ) -> Pipeline:
        return Pipeline(name, outputs / name, origin, destination(outputs / name), **more)

    def by_key(output: Path) -> Destination:
        return files(output, path=f"{output}/records/${{record.key}}", compression="gzip")

    script = {"type": "python", "script": RENUMBER}
    unique = {"type": "deduplicate", "fields": ["/id"], "window_records": 1000}
    return [
        pipeline("files-script-files", ends.directory(), by_key, first=script),
        pipeline("files-windows-files", ends.directory(), files, has_windows=True),
        pipeline("log-files", ends.tail(), files),
        pipeline("files-sqlite", ends.directory(), sqlite),
        pipeline(
            "files-kafka",
            ends.directory(),
            lambda _: ends.producer(),
            first=unique,
            may_repeat=True,
        ),
        pipeline("kafka-kafka", ends.consumer(), lambda _: ends.producer()),
        pipeline("kafka-files", ends.consumer(), files),
        pipeline("kafka-postgres", ends.consumer(), lambda _: ends.postgres()),
        pipeline("postgres-files", ends.query(), files),
    ]
