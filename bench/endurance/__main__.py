"""Runs the daemon under kills, reloads and a full disk, and accounts for every record."""

import argparse
import os
import random
import shutil
import signal
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from bench.__main__ import positive
from bench.endurance.limits import try_limits
from bench.endurance.trial import Trial
from bench.files import ROOT
from bench.measure import BenchError


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/endurance", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--minutes", type=positive, default=10, help="by default 10")
    add("--seed", type=int, default=random.randrange(10**6), help="by default, a new one")
    add("--limits", action="store_true", help="instead, tries the limits that take much memory")
    add(
        "--headrace",
        type=Path,
        default=ROOT / "build/bin/headrace",
        metavar="PATH",
        help="runs this program, and builds nothing",
    )
    arguments = parser.parse_args()
    if not (arguments.headrace.is_file() and os.access(arguments.headrace, os.X_OK)):
        parser.error(f"{arguments.headrace} is not a program; scripts/build makes one")
    return arguments


def find_problems(arguments: argparse.Namespace, scratch: Path) -> list[str]:
    # A copy, so that a build in the meantime does not change what a new daemon runs.
    headrace = Path(shutil.copy(arguments.headrace, scratch / "headrace"))
    if arguments.limits:
        return try_limits(headrace, scratch)
    print(f"Seed {arguments.seed}, in {scratch}", file=sys.stderr)
    with ExitStack() as stack:
        trial = Trial(stack, headrace, scratch, arguments.minutes)
        for paragraph in trial.run(arguments.seed):
            print(paragraph, end="\n\n", flush=True)
        return trial.problems


def main() -> None:
    arguments = parse_arguments()
    # So that the servers are removed.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    scratch = Path(tempfile.mkdtemp(prefix="headrace-endurance-"))
    try:
        problems = find_problems(arguments, scratch)
    except BenchError as error:
        problems = [str(error)]
    except KeyboardInterrupt:
        shutil.rmtree(scratch)
        sys.exit("Interrupted")
    if problems:
        sys.exit("\n".join([*(f"FAILED {each}" for each in problems), f"See {scratch}"]))
    shutil.rmtree(scratch)
    print("Passed")


if __name__ == "__main__":
    main()
