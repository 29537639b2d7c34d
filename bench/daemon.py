"""The report's section on the daemon: what it costs, and how soon it answers."""

import http.client
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from bench.files import ROOT, input_file
from bench.job import Job
from bench.jobs import taxi
from bench.measure import Bench, BenchError, Sample, cpu_seconds, wait_until
from bench.report import table

PREVIEW_ROWS = 1000
DROPPED_ROWS = 100
TRIES = 20
IDLE_PIPELINES = 20
IDLE_SECONDS = 10
SOURCE = (ROOT / "pipelines/taxi.yaml").read_text()

METHOD = f"""\
On a daemon that has validated the pipeline before, a run is timed from the start request until
its worker has exited, as the history says, with /metrics scraped once a second; `run` is timed
from launch to exit. A preview is timed from sending a changed script until the first page of
that stage has arrived, and a dropped file from its rename until the API counts its
{DROPPED_ROWS} records; both show the median and range of {TRIES} tries. Idle CPU is that of the
daemon and its workers over {IDLE_SECONDS} s."""


@dataclass(frozen=True)
class Daemon:
    pid: int
    folder: Path
    address: str
    token: str

    def request(self, method: str, path: str, body: object = None) -> bytes:
        connection = http.client.HTTPConnection(self.address, timeout=60)
        try:
            content = None if body is None else json.dumps(body)
            connection.request(method, path, content, {"Authorization": f"Bearer {self.token}"})
            response = connection.getresponse()
            answer = response.read()
        finally:
            connection.close()
        if response.status != http.HTTPStatus.OK:
            raise BenchError(f"{method} {path}: {answer.decode()}")
        return answer

    def call(self, method: str, path: str, body: object = None) -> dict[str, Any]:
        return dict(json.loads(self.request(method, f"/api/v1/{path}", body)))

    def start(self, name: str, mode: str, source: Path, pipeline: str = SOURCE) -> None:
        (self.folder / f"{name}.yaml").write_text(pipeline)
        places = {"input": str(source), "output": str(self.folder / "out" / name)}
        self.call("POST", f"pipelines/{name}/start", {"mode": mode, "parameters": places})

    def has(self, name: str, key: str, value: object) -> bool:
        status = self.call("GET", f"pipelines/{name}")
        if "reason" in status:
            raise BenchError(f"{name} is {status['state']}: {status['reason']}")
        return bool(status[key] == value)


@contextmanager
def serving(bench: Bench) -> Iterator[Daemon]:
    folder = bench.scratch / "daemon"
    (folder / "in").mkdir(parents=True)
    url = folder / ".headrace/daemon.url"
    command = [str(bench.headrace), "daemon", "--pipelines", str(folder), "--listen", "127.0.0.1:0"]
    with (folder / "log").open("w") as log, subprocess.Popen(command, stderr=log) as process:
        try:
            wait_until(lambda: url.exists() or process.poll() is not None)
            if not url.exists():
                raise BenchError(f"the daemon did not start:\n{(folder / 'log').read_text()}")
            address = url.read_text().removeprefix("http://")
            yield Daemon(process.pid, folder, address, url.with_name("token").read_text())
        finally:
            process.terminate()
    bench.clear(folder)


def run_once(bench: Bench, source: Path, rows: int, pipeline: str = SOURCE) -> Sample:
    with serving(bench) as daemon:
        # A daemon starts Python once in its life, to check the first script that it sees.
        daemon.call("POST", "validate", {"source": pipeline})
        start = time.time()
        daemon.start("job", "once", source, pipeline)

        def scrape() -> bool:
            daemon.request("GET", "/metrics")
            return daemon.has("job", "state", "finished")

        # Asking often enough to time the end would itself take a tenth of a core.
        wait_until(scrape, 1)
        (run,) = json.loads(daemon.request("GET", "/api/v1/pipelines/job/history"))
        seconds = datetime.fromisoformat(run["ended"]).timestamp() - start
        if not daemon.has("job", "read", rows):
            raise BenchError(f"the daemon did not read {rows:,} records")
    return Sample(seconds, 0)


def overhead(bench: Bench) -> list[list[str]]:
    rows = bench.rows_of(taxi.JOB)
    source, output = input_file("taxi", rows).parent, bench.scratch / "headrace"

    def run() -> Sample:
        sample = bench.run_headrace(taxi.JOB, source, rows, output)
        bench.clear(output)
        return sample

    run()
    results = bench.interleave({"run": run, "daemon": partial(run_once, bench, source, rows)})
    more = results["daemon"].seconds / results["run"].seconds - 1
    return [
        [f"taxi, {rows:,} rows, `run`", f"{results['run'].time_cell()} s", ""],
        ["the same under the daemon", f"{results['daemon'].time_cell()} s, {more:+.1%}", "+5%"],
    ]


def milliseconds(seconds: Sequence[float]) -> str:
    low, middle, high = (1000 * pick(seconds) for pick in (min, statistics.median, max))
    return f"{middle:.1f} ({low:.1f} to {high:.1f}) ms"


def preview(daemon: Daemon) -> str:
    places = {"input": str(input_file("taxi", PREVIEW_ROWS).parent)}
    first = {"source": SOURCE, "parameters": places, "records": PREVIEW_ROWS}
    session = f"previews/{daemon.call('POST', 'previews', first)['id']}"
    times = []
    for number in range(TRIES):
        issuer = f"Visa {number}"
        start = time.perf_counter()
        result = daemon.call("PUT", session, {"source": SOURCE.replace("Visa", issuer)})
        page = daemon.request("GET", f"/api/v1/{session}/stages/card_type")
        times.append(time.perf_counter() - start)
        if result["rows"] != PREVIEW_ROWS or f'"{issuer}"'.encode() not in page:
            raise BenchError("the preview does not show the edit")
    daemon.call("DELETE", session)
    return milliseconds(times)


def pickup(daemon: Daemon) -> str:
    content = input_file("taxi", DROPPED_ROWS).read_bytes()
    hidden = daemon.folder / "in/.next"
    daemon.start("taxi", "follow", hidden.parent)
    times = []
    for number in range(1, TRIES + 1):
        hidden.write_bytes(content)
        time.sleep(0.13)  # Out of step with the checkpoints, so that some drops meet one.
        start = time.perf_counter()
        hidden.rename(hidden.with_name(f"{number}.csv"))
        wait_until(partial(daemon.has, "taxi", "read", number * DROPPED_ROWS), 0.001)
        times.append(time.perf_counter() - start)
    return milliseconds(times)


def idle(daemon: Daemon) -> str:
    names = [f"taxi{number}" for number in range(IDLE_PIPELINES)]
    for name in names:
        daemon.start(name, "follow", input_file("taxi", DROPPED_ROWS).parent)
    for name in names:
        wait_until(partial(daemon.has, name, "read", DROPPED_ROWS))
    pids = [daemon.pid, *(daemon.call("GET", f"pipelines/{name}")["pid"] for name in names)]
    time.sleep(8)  # Until the output files have closed.
    before = cpu_seconds(pids)
    time.sleep(IDLE_SECONDS)
    return f"{(cpu_seconds(pids) - before) / IDLE_SECONDS:.2%} of a core"


def section(bench: Bench, _jobs: Sequence[Job]) -> Iterator[str]:
    print("Measuring the daemon", file=sys.stderr)
    rows = overhead(bench)
    for name, case, target in (
        (f"preview of {PREVIEW_ROWS:,} taxi records after an edit", preview, "50 ms"),
        ("a dropped file, until it is read", pickup, "100 ms"),
        (f"{IDLE_PIPELINES} idle taxi pipelines", idle, "2%"),
    ):
        with serving(bench) as daemon:
            rows.append([name, case(daemon), target])
    yield "## The daemon"
    yield table(["Case", "Measured", "Target, at most"], rows)
    yield METHOD
