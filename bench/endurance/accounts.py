"""Compares what a pipeline delivered with what it was fed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from bench.endurance.feed import Record
from bench.endurance.pipelines import WINDOW_SECONDS, Pipeline, is_dropped, is_rejected

type Rows = Counter[tuple[object, ...]]


@dataclass
class Account:
    written: int = 0
    errors: int = 0
    lost: int = 0
    repeated: int = 0
    wrong: int = 0
    problems: list[str] = field(default_factory=list)

    def compare(self, what: str, expected: Rows, found: Rows, may_repeat: bool = False) -> None:
        lost, extra = expected - found, found - expected
        wrong = Counter({row: count for row, count in extra.items() if row not in expected})
        repeated = extra - wrong
        self.lost += lost.total()
        self.repeated += repeated.total()
        self.wrong += wrong.total()
        faults = {"lost": lost, "wrong": wrong} | ({} if may_repeat else {"repeated": repeated})
        for fault, rows in faults.items():
            if rows:
                self.problems.append(f"{rows.total():,} {what} {fault}, as {next(iter(rows))}")


def rows_of(records: Iterable[Record]) -> Rows:
    return Counter(tuple(map(record.get, ("id", "key", "at", "note"))) for record in records)


def window_of(time: str) -> int:
    return int(datetime.fromisoformat(time).timestamp()) // WINDOW_SECONDS


def totals_of(records: Iterable[Record]) -> Rows:
    groups = defaultdict(list)
    for record in records:
        groups[window_of(record["at"]), record["key"]].append(record["id"])
    return Counter((*group, len(ids), sum(ids)) for group, ids in groups.items())


def account_for(pipeline: Pipeline, fed: Sequence[Record]) -> Account:
    kept = [record for record in fed if not is_rejected(record) and not is_dropped(record)]
    delivered, rejected = pipeline.destination.read(), pipeline.rejected()
    account = Account(len(delivered), len(rejected))
    account.compare("error records", rows_of(filter(is_rejected, fed)), rows_of(rejected))
    if pipeline.has_windows:
        # Which records are late depends on the timing. Each of the others is in one total.
        late = pipeline.late()
        late_ids = {record["id"] for record in late}
        account.compare("late records", rows_of(kept) & Counter(set(rows_of(late))), rows_of(late))
        account.compare(
            "totals",
            totals_of(record for record in kept if record["id"] not in late_ids),
            Counter(
                (window_of(total["window_start"]), total["key"], total["count"], total["sum"])
                for total in delivered
            ),
        )
        account.written = len(late) + sum(total["count"] for total in delivered)
        delivered += late
    else:
        account.compare("records", rows_of(kept), rows_of(delivered), pipeline.may_repeat)
    if all(record["edition"] != pipeline.edition for record in delivered):
        account.problems.append("no record shows the last edit of its file")
    return account
