"""Gives the same numbered records to every kind of origin."""

import json
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from confluent_kafka import Producer

from bench.database import ask
from bench.measure import BenchError

type Record = dict[str, Any]

BATCH_RECORDS = 100
BATCH_SECONDS = 0.5
BATCHES_IN_A_LOG = 10
KEPT_LOGS = 40
TABLE = "fed"
COLUMNS = "id bigint, key text, at text, note text"


def new_record(number: int) -> Record:
    # A few are too old for their window.
    at = datetime.fromtimestamp(time.time() - (60 if number % 41 == 0 else 0), UTC)
    return {"id": number, "key": f"k{number % 3}", "at": at.isoformat(), "note": "é" * (number % 9)}


class Feed:
    def __init__(self, log: Path, brokers: str, topic: str, database: str) -> None:
        self.log, self.brokers, self.topic, self.database = log, brokers, topic, database
        self.folders: list[Path] = []
        self.records: list[Record] = []
        self.producer = Producer(
            {"bootstrap.servers": brokers, "enable.idempotence": True, "log_level": 0}
        )
        log.parent.mkdir()
        log.touch()
        ask(database, f"CREATE TABLE {TABLE} ({COLUMNS}, PRIMARY KEY (id))")

    def new_folder(self, folder: Path) -> Path:
        folder.mkdir(parents=True)
        self.folders.append(folder)
        return folder

    def give_batch(self) -> None:
        first = len(self.records)
        batch = [new_record(number) for number in range(first, first + BATCH_RECORDS)]
        self.records += batch
        lines = [json.dumps(record, ensure_ascii=False) + "\n" for record in batch]
        for folder in self.folders:
            (folder / ".next").write_text("".join(lines))
            (folder / ".next").rename(folder / f"{first:012}.json")
        if first > 0 and first % (BATCHES_IN_A_LOG * BATCH_RECORDS) == 0:
            self.rotate_log()
        with self.log.open("a") as log:
            log.writelines(lines)
        self.produce(lines)
        rows = f"json_populate_recordset(NULL::{TABLE}, '{json.dumps(batch)}')"
        ask(self.database, f"INSERT INTO {TABLE} SELECT * FROM {rows}")

    def rotate_log(self) -> None:
        names = [self.log, *(Path(f"{self.log}.{age}") for age in range(1, KEPT_LOGS + 1))]
        for age in reversed(range(KEPT_LOGS)):
            if names[age].exists():
                names[age].rename(names[age + 1])

    def produce(self, lines: Sequence[str]) -> None:
        for line in lines:
            self.producer.produce(self.topic, line.rstrip())
        if self.producer.flush(60) > 0:
            raise BenchError("the broker does not take the input")
