"""Where the benchmark keeps things, and its made-up input."""

import os
import random
import sys
from pathlib import Path

from bench.make_data import KINDS

ROOT = Path(__file__).resolve().parent.parent
CACHE = ROOT / "build/bench"
SUFFIXES = {"taxi": ".csv", "events": ".json"}


def example(name: str) -> Path:
    return ROOT / "pipelines" / f"{name}.yaml"


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def input_file(kind: str, rows: int) -> Path:
    """A seeded file, alone in its folder. It is made once."""
    file = CACHE / "data" / f"{kind}-{rows}" / f"{kind}{SUFFIXES[kind]}"
    if not file.exists():
        print(f"Making {rows:,} rows of {kind} data", file=sys.stderr)
        file.parent.mkdir(parents=True, exist_ok=True)
        unfinished = file.with_name(".unfinished")
        with unfinished.open("w", encoding="utf-8", newline="") as out:
            out.writelines(KINDS[kind](random.Random(1), rows))
        sync(unfinished)
        unfinished.rename(file)
    return file
