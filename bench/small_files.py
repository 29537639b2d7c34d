"""The report's section on a folder of very many small files."""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from bench.files import ROOT
from bench.job import Job
from bench.measure import Bench, wait_until
from bench.report import table

COUNTS = (10_000, 100_000)
ROWS_PER_FILE = 2


def make_folder(folder: Path, count: int) -> Path:
    folder.mkdir()
    for number in range(count):
        rows = "".join(f"{number},{row},text\n" for row in range(ROWS_PER_FILE))
        (folder / f"{number:06}.csv").write_text(f"file,row,note\n{rows}")
    return folder


def seconds_to_first_record(bench: Bench, source: Path, output: Path) -> float:
    """From launch until an output file, still under its hidden name, holds something."""
    bench.clear(output)
    pipeline = ROOT / "pipelines/convert.yaml"
    command = bench.run_command(pipeline, output / "state", input=source, output=output)
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        wait_until(lambda: any(file.stat().st_size for file in output.glob("records/.*")))
        seconds = time.perf_counter() - start
        run.terminate()
    return seconds


def section(bench: Bench, _jobs: Sequence[Job]) -> Iterator[str]:
    print("Measuring many small files", file=sys.stderr)
    output = bench.scratch / "headrace"
    folders = {count: make_folder(bench.scratch / f"files-{count}", count) for count in COUNTS}
    runs = {
        f"{count:,}": partial(
            bench.run_example, "convert", count * ROWS_PER_FILE, output, input=folder, output=output
        )
        for count, folder in folders.items()
    }
    results = bench.interleave(runs)
    firsts = [seconds_to_first_record(bench, folder, output) for folder in folders.values()]
    for folder in folders.values():
        bench.clear(folder)
    yield "## Many small files"
    yield table(
        ["Files", "First record, seconds", "Seconds", "Peak MB"],
        [
            [name, f"{first:.2f}", result.time_cell(), result.memory_cell()]
            for (name, result), first in zip(results.items(), firsts, strict=True)
        ],
    )
