"""Runs one peer's job in this process and prints its seconds: JOB PEER FILE OUTPUT."""

import importlib
import sys
import time
from pathlib import Path

from bench.files import sync
from bench.jobs import JOBS


def main(job: str, name: str, source: Path, output: Path) -> None:
    peer = next(peer for peer in JOBS[job].peers if peer.name == name)
    importlib.import_module(peer.module)

    start = time.perf_counter()
    for folder in ("records", "errors"):
        (output / folder).mkdir(parents=True)
    peer.work(source, output)
    for path in (*output.rglob("*"), output):
        sync(path)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]), Path(sys.argv[4]))
