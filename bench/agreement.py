"""Checks that two engines wrote the same records."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from bench.measure import BenchError

# A CSV header (or None, for JSON) and one line. No made-up value holds a line break.
Line = tuple[str | None, str]


def lines(folder: Path) -> Iterator[Line]:
    for file in sorted(folder.glob("*")):
        with file.open(encoding="utf-8") as text:
            header = next(text, "") if file.suffix == ".csv" else None
            for line in text:
                yield header, line


def parse(line: Line | None, *, error: bool) -> object:
    """The record on a line. A null field counts as absent, since the peers cannot omit one."""
    if line is None:
        return None
    header, text = line
    if header is not None:
        return dict(zip(*csv.reader([header, text]), strict=True))
    record = json.loads(text)
    fields = record["record"] if error else record
    return {name: value for name, value in fields.items() if value is not None}


def compare(ours: Path, theirs: Path, label: str, sorted_by: Sequence[str] = ()) -> tuple[int, int]:
    """The numbers of records written and rejected. Raises at the first that differs in place."""

    def count(folder: str) -> int:
        number = 0
        pairs = zip_longest(lines(ours / folder), lines(theirs / folder))
        for number, pair in enumerate(pairs, 1):
            if pair[0] != pair[1]:
                left, right = (parse(line, error=folder == "errors") for line in pair)
                if sorted_by and isinstance(left, dict) and isinstance(right, dict):
                    left, right = ([side[key] for key in sorted_by] for side in (left, right))
                if left != right:
                    raise BenchError(
                        f"{label} disagrees at record {number:,} of {folder}:\n"
                        f"  Headrace: {left}\n  the peer: {right}"
                    )
        return number

    if sorted_by and len({sum(map(hash, lines(side / "records"))) for side in (ours, theirs)}) > 1:
        raise BenchError(f"{label} wrote other records")
    if any(path.is_dir() for path in (ours / "records").iterdir()):
        return compare_partitions(ours / "records", theirs / "records", label), count("errors")
    return count("records"), count("errors")


def compare_partitions(ours: Path, theirs: Path, label: str) -> int:
    """The number of records. Folders must have the same names, and the same lines in any order."""

    def summarise(table: Path) -> dict[str, tuple[int, int]]:
        return {
            folder.name: (sum(1 for _ in lines(folder)), sum(map(hash, lines(folder))))
            for folder in table.iterdir()
        }

    left, right = summarise(ours), summarise(theirs)
    if differing := sorted(name for name in left | right if left.get(name) != right.get(name)):
        raise BenchError(f"{label} disagrees in the partition {differing[0]}")
    return sum(rows for rows, _ in left.values())


def fingerprint(files: Iterable[Path]) -> int:
    """Equal for the same lines in any order, within one process."""
    total = 0
    for file in files:
        with file.open("rb") as text:
            total += sum(map(hash, text))
    return total
