"""A daemon with its pipelines, which can be ended and launched again."""

import json
import re
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bench.daemon import Daemon
from bench.endurance.pipelines import Pipeline
from bench.measure import BenchError, wait_until


class Site:
    def __init__(
        self,
        name: str,
        headrace: Sequence[str | Path],
        folder: Path,
        state: Path,
        pipelines: Sequence[Pipeline],
    ) -> None:
        self.name, self.headrace, self.pipelines = name, headrace, pipelines
        self.folder, self.state = folder, state
        self.log = folder / "log"
        folder.mkdir(parents=True, exist_ok=True)
        self.launch()

    def launch(self) -> None:
        places: list[str | Path] = ["--pipelines", self.folder, "--state", self.state]
        with self.log.open("ab") as log:
            start = log.tell()
            command = [*self.headrace, "daemon", *places, "--listen", "127.0.0.1:0"]
            self.process = subprocess.Popen(command, stderr=log)

        # From the log, since a full disk has no room for daemon.url.
        def addresses() -> list[bytes]:
            self.expect_alive()
            return re.findall(rb"serving .* at http://(.*)\n", self.log.read_bytes()[start:])

        wait_until(lambda: bool(addresses()), 0.05)
        token = (self.state / "token").read_text()
        self.daemon = Daemon(self.process.pid, self.folder, addresses()[0].decode(), token)

    def expect_alive(self) -> None:
        if (code := self.process.poll()) is not None:
            raise BenchError(f"the {self.name} daemon ended by itself, with {code}")

    def end(self, how: signal.Signals) -> int:
        self.process.send_signal(how)
        return self.process.wait(60)

    def close(self) -> None:
        self.end(signal.SIGKILL)

    def file_of(self, pipeline: Pipeline) -> Path:
        return self.folder / f"{pipeline.name}.yaml"

    def edit(self, pipeline: Pipeline) -> None:
        pipeline.edition += 1
        self.file_of(pipeline).write_text(pipeline.source())

    def start_all(self) -> None:
        for pipeline in self.pipelines:
            self.edit(pipeline)
            self.daemon.call("POST", f"pipelines/{pipeline.name}/start", {})

    def statuses(self) -> dict[str, dict[str, Any]]:
        self.expect_alive()
        found = json.loads(self.daemon.request("GET", "/api/v1/pipelines"))
        return {status["name"]: status for status in found}

    def history(self, pipeline: Pipeline) -> list[dict[str, Any]]:
        path = f"/api/v1/pipelines/{pipeline.name}/history"
        return list(json.loads(self.daemon.request("GET", path)))
