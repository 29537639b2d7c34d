"""What the sections on Kafka and databases share: a server, and runs that follow their input."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.files import ROOT, example, input_file
from bench.measure import Bench, BenchError, Result, memory_bytes, wait_until
from bench.report import table

FIRST_ROWS = 100
OUTAGE_SECONDS = (3, 6, 12)
# A broker that was tuned to start soon would hold back every client alike.
ENVIRONMENT = os.environ | {"KAFKA_JAVA_OPTIONS": "-Xmx1g"}


@dataclass(frozen=True)
class Server:
    script: str
    folder: str

    def do(self, action: str) -> str:
        command = [str(ROOT / "scripts" / self.script), action, self.folder]
        done = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT)
        if done.returncode != 0:
            raise BenchError(f"scripts/{self.script} {action} failed:\n{done.stderr}")
        return done.stdout.strip()


@contextmanager
def running(script: str) -> Iterator[tuple[Server, str]]:
    """A private server, and its address."""
    server = Server(script, tempfile.mkdtemp(prefix="headrace-bench-"))
    try:
        yield server, server.do("start")
    finally:
        server.do("remove")


@contextmanager
def following(command: Sequence[str | Path], log: Path) -> Iterator[int]:
    """The process id of a run with `--follow`, which must then stop cleanly."""
    with (
        log.open("w") as output,
        subprocess.Popen([*command, "--follow"], stdout=output, stderr=output) as process,
    ):
        try:
            yield process.pid
        except BaseException:
            process.kill()
            raise
        process.terminate()
    if process.returncode != 0:
        raise BenchError(f"a run failed:\n{log.read_text()}")


def rate_rows(case: str, rows: int, results: Mapping[str, Result]) -> list[list[str]]:
    """Speed is against the fastest that is not Headrace."""
    best = min(result.seconds for name, result in results.items() if name != "Headrace")
    return [
        [
            case,
            name,
            result.time_cell(),
            f"{rows / result.seconds:,.0f}",
            f"{best / result.seconds:.2f}x",
            result.memory_cell(),
        ]
        for name, result in results.items()
    ]


def rate_table(rows: Sequence[Sequence[str]]) -> str:
    return table(["Case", "Program", "Seconds", "Records a second", "Speed", "Peak MB"], rows)


def outage(
    bench: Bench,
    server: Server,
    pipeline: str,
    data: tuple[str, int],
    delivered: Callable[[], int],
    **parameters: object,
) -> Iterator[str]:
    """Headrace's memory while a file of `data` waits for the server, and then gets through."""
    kind, rows = data
    first, waiting = input_file(kind, FIRST_ROWS), input_file(kind, rows)
    folder = bench.scratch / "outage"
    source = folder / "in"
    source.mkdir(parents=True)
    (source / "first").hardlink_to(first)
    command = bench.run_command(example(pipeline), folder / "state", input=source, **parameters)
    with following(command, folder / "log") as pid:
        wait_until(lambda: delivered() >= FIRST_ROWS, 0.1)
        sizes = {"Before": memory_bytes(pid, "VmRSS")}
        server.do("stop")
        (source / "waiting").hardlink_to(waiting)
        start = time.monotonic()
        for seconds in OUTAGE_SECONDS:
            time.sleep(max(0, start + seconds - time.monotonic()))
            sizes[f"Peak after {seconds} s"] = memory_bytes(pid, "VmHWM")
        server.do("start")
        wait_until(lambda: delivered() >= FIRST_ROWS + rows, 0.5)
    bench.clear(folder)
    yield (
        f"Memory in MB while the server is down and {waiting.stat().st_size / 1e6:,.0f} MB of "
        f"input waits. Once it was back, {delivered() - FIRST_ROWS:,} of {rows:,} records arrived:"
    )
    yield table(list(sizes), [[f"{size / 1e6:,.0f}" for size in sizes.values()]])
