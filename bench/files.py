"""Where the benchmark keeps things, and its made-up input."""

import gzip
import os
import random
import shutil
import sys
from pathlib import Path

from bench.make_data import KINDS
from bench.unusual_data import UNUSUAL_KINDS

ROOT = Path(__file__).resolve().parent.parent
CACHE = ROOT / "build/bench"
SUFFIXES = {"taxi": ".csv", "events": ".json", "weblog": ".log", "w3c": ".log", "people": ".dat"}
SUFFIXES |= dict.fromkeys(UNUSUAL_KINDS, ".csv") | {"deep": ".json", "scattered": ".json"}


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
    plain, dot, packing = kind.partition(".")
    file = CACHE / "data" / f"{kind}-{rows}" / f"{plain}{SUFFIXES[plain]}{dot}{packing}"
    if not file.exists():
        print(f"Making {rows:,} rows of {kind} data", file=sys.stderr)
        file.parent.mkdir(parents=True, exist_ok=True)
        unfinished = file.with_name(".unfinished")
        if packing:
            # The level is that of the gzip command.
            with (
                input_file(plain, rows).open("rb") as text,
                gzip.open(unfinished, "wb", 6) as packed,
            ):
                shutil.copyfileobj(text, packed)
        else:
            with unfinished.open("w", encoding="utf-8", newline="") as out:
                out.writelines((KINDS | UNUSUAL_KINDS)[kind](random.Random(1), rows))
        sync(unfinished)
        unfinished.rename(file)
    return file
