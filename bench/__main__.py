"""Compares Headrace with DuckDB, Polars, kcat and psql on made-up data, and prints a report."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from bench import (
    canvas,
    comparison,
    daemon,
    database,
    interfaces,
    kafka,
    queries,
    report,
    scaling,
    small_files,
    stages,
)
from bench.files import CACHE, ROOT
from bench.jobs import JOBS
from bench.measure import Bench, BenchError

SECTIONS = {
    "peers": comparison.section,
    "scaling": scaling.section,
    "files": small_files.section,
    "stages": stages.section,
    "interfaces": interfaces.section,
    "daemon": daemon.section,
    "canvas": canvas.section,
    "kafka": kafka.section,
    "database": database.section,
    "queries": queries.section,
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--rows", type=positive, help="for every job; by default, each job's own size")
    add("--rounds", type=positive, default=5, help="timed runs of each case; by default 5")
    add("--jobs", nargs="+", choices=JOBS, default=list(JOBS), help="by default, all")
    add("--sections", nargs="+", choices=SECTIONS, default=list(SECTIONS), help="by default, all")
    add(
        "--headrace",
        type=Path,
        default=ROOT / "build/bin/headrace",
        metavar="PATH",
        help="measures this program, and builds nothing",
    )
    add(
        "--output",
        type=Path,
        default=CACHE,
        metavar="FOLDER",
        help="where all write; a tmpfs takes the disk out of the comparison",
    )
    add("--skip-build", action="store_true", help="measures build/bin/headrace as it is")
    arguments = parser.parse_args()
    if not (arguments.headrace.is_file() and os.access(arguments.headrace, os.X_OK)):
        parser.error(f"{arguments.headrace} is not a program; scripts/build makes one")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    jobs = [JOBS[name] for name in arguments.jobs]
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="run-", dir=arguments.output.resolve()) as scratch:
        bench = Bench(arguments.headrace.resolve(), Path(scratch), arguments.rounds, arguments.rows)
        print(report.setting(bench), end="\n\n", flush=True)
        for name in arguments.sections:
            for paragraph in SECTIONS[name](bench, jobs):
                print(paragraph, end="\n\n", flush=True)


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(f"error: {error}")
