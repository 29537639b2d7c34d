"""Tries the limits that are too costly for tests/limits, from both sides, under a cap on memory."""

import http.client
import json
import re
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from compression import zstd
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.measure import wait_until
from bench.report import table
from bench.servers import following

MB = 1_000_000
MIB = 1 << 20
TOKEN = "only-for-this-trial"
MOST_SECONDS = 300


@dataclass(frozen=True)
class Outcome:
    worked: bool
    message: str


@dataclass(frozen=True)
class Place:
    """An empty folder, and the command that runs Headrace under the cap."""

    folder: Path
    headrace: Sequence[str | Path]

    def put(self, name: str, content: bytes) -> Path:
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def command(self, *words: str | Path) -> subprocess.CompletedProcess[str]:
        command = [*self.headrace, *words]
        return subprocess.run(command, capture_output=True, text=True, timeout=MOST_SECONDS)

    def save(self, *row: dict[str, Any]) -> Path:
        stages = {
            f"s{index}": stage | ({"inputs": [f"s{index - 1}"]} if index else {})
            for index, stage in enumerate(row)
        }
        document = {"version": 1, "max_errors": 0, "stages": stages}
        return self.put("p.yaml", json.dumps(document).encode())

    def run(self, data: bytes, *stages: dict[str, Any], most: int = 4 * MB, **sink: str) -> Outcome:
        return self.deliver(data, *stages, {"type": "local_fs", "path": "out"} | sink, most=most)

    def reading(self, data: bytes, most: int = 4 * MB) -> dict[str, Any]:
        """An origin that reads `data` as JSON."""
        self.put("input", data)
        as_json = {"type": "json", "max_record_bytes": most}
        return {"type": "directory", "path": ".", "pattern": "input", "format": as_json}

    def deliver(self, data: bytes, *stages: dict[str, Any], most: int = 4 * MB) -> Outcome:
        """Must write all of `data`."""
        pipeline = self.save(self.reading(data, most), *stages)
        done = self.command("run", pipeline, "--json", "--threads", "2")
        worked = done.returncode == 0 and (
            0 < (counts := json.loads(done.stdout))["read"] == counts["written"]
        )
        return Outcome(worked, done.stderr if done.returncode >= 0 else "")


def json_line(size: int) -> bytes:
    return b'{"v":"'.ljust(size - 3, b"x") + b'"}\n'


def numbered(count: int) -> bytes:
    return b"".join(b'{"n":%d}\n' % number for number in range(count))


def record(place: Place, size: int) -> Outcome:
    return place.run(json_line(size + len("\n")), most=64 * MB)


def built_text(place: Place, size: int) -> Outcome:
    halves = json.dumps({"a": "x" * (size // 2), "b": "x" * (size % 2)}).encode() + b"\n"
    joined = "${str:length(str:concat(record.a, str:concat(record.a, record.b)))}"
    return place.run(halves, {"type": "expression", "fields": {"/a": joined}}, most=64 * MB)


def resource(place: Place, size: int) -> Outcome:
    place.put("resource", b"x" * size)
    length = "${str:length(runtime:loadResource('resource', false))}"
    return place.run(b"{}\n", {"type": "expression", "fields": {"/length": length}})


def zstd_window(place: Place, size: int) -> Outcome:
    options: dict[int, int] = {zstd.CompressionParameter.window_log: (size - 1).bit_length()}
    packer = zstd.ZstdCompressor(options=options)
    return place.run(packer.compress(b"{}\n" * 1000) + packer.flush())


def lookup_file(place: Place, size: int) -> Outcome:
    with (place.folder / "rows").open("wb") as rows:
        rows.write(b"key,value\n")
        while (left := size - rows.tell()) > 0:
            length = left if left < 2000 else 1000
            rows.write(f"{rows.tell()},".encode().ljust(length - 1, b"x") + b"\n")
    stage = {"type": "lookup", "file": "rows", "key_field": "/key", "key": "10"}
    return place.run(b"{}\n", stage)


def named_files(place: Place, count: int) -> Outcome:
    return place.run(numbered(count), path="out/${record.n}", file="result.json")


def folders_in_progress(place: Place, count: int) -> Outcome:
    outcome = place.run(numbered(count) * 4, path="out/${record.n}")
    if outcome.worked and sum(1 for _ in place.folder.glob("out/*/*")) > count:
        return Outcome(False, "a folder has a second file")
    return outcome


def topics(place: Place, count: int) -> Outcome:
    """On the mock cluster that librdkafka runs within the program, in place of `brokers`."""
    with socket.create_server(("127.0.0.1", 0)) as unused:
        producer = {
            "type": "kafka_producer",
            "brokers": f"127.0.0.1:{unused.getsockname()[1]}",
            "topic": "t${record.n}",
            "properties": {"test.mock.num.brokers": "1"},
        }
        return place.deliver(numbered(count), producer)


def sample(place: Place, count: int) -> Outcome:
    nothing = {"type": "filter", "condition": "${false}"}
    pipeline = place.save(place.reading(json_line(MB) * count), nothing, {"type": "trash"})
    done = place.command("preview", pipeline, "--records", "1000", "--stage", "s1", "--json")
    if done.returncode != 0:
        return Outcome(False, done.stderr)
    rows = json.loads(done.stdout)["stages"][0]["in"]
    return Outcome(rows == count, f"{rows} records")


def export(place: Place, size: int) -> Outcome:
    start = b'{"pipelineConfig": {"stages": [{"stageName": "x"}]}, "unused": "'
    done = place.command("import", place.put("export.json", start.ljust(size - 2, b"x") + b'"}'))
    return Outcome("\nstages:" in done.stdout, done.stderr)


def post(place: Place, size: int) -> Outcome:
    origin = {"type": "http", "listen": "127.0.0.1:0", "token": TOKEN, "format": "json"}
    pipeline = place.save(origin | {"max_body_bytes": "256 MB"}, {"type": "trash"})
    log = place.folder / "log"
    with following([*place.headrace, "run", pipeline, "--threads", "2"], log):
        wait_until(lambda: "127.0.0.1:" in log.read_text())
        address = re.findall(r"127\.0\.0\.1:\d+", log.read_text())[0]
        connection = http.client.HTTPConnection(address, timeout=MOST_SECONDS)
        body = json_line(1000) * (size // 1000) + b" " * (size % 1000)
        # The answer to a body that is too long may come before all of it has gone.
        with suppress(ConnectionError):
            connection.request("POST", "/", body, {"Authorization": f"Bearer {TOKEN}"})
        with closing(connection):
            response = connection.getresponse()
            return Outcome(response.status == http.HTTPStatus.OK, response.read().decode())


@dataclass(frozen=True)
class Limit:
    name: str
    most: int
    cap: int
    attempt: Callable[[Place, int], Outcome]
    refusal: str


LIMITS = (
    Limit("bytes of a record", 64 * MB, 1000 * MB, record, "max_record_bytes"),
    Limit("bytes of text from an expression", 64 * MIB, 1000 * MB, built_text, "limit of 64 MiB"),
    Limit("bytes of a resource", 64 * MIB, 1000 * MB, resource, "limit of 64 MiB"),
    Limit("bytes of a zstd window", 128 * MIB, 300 * MB, zstd_window, "128 MiB"),
    # The cap also counts the index of the CSV scan: 12 times the file, of which little is touched.
    Limit("bytes of a lookup's file", 1000 * MB, 7_000 * MB, lookup_file, "1000000000 bytes"),
    Limit("folders with a named file", 10_000, 300 * MB, named_files, "at most 10000 folders"),
    Limit("folders with a file in progress", 10_000, 300 * MB, folders_in_progress, "second file"),
    Limit("topics of a run", 10_000, 1000 * MB, topics, "at most 10000 topics"),
    Limit("MB of a preview's sample", 256, 2000 * MB, sample, "256 records"),
    Limit("bytes of an export", 64 * MB, 500 * MB, export, "longer than 64000000 bytes"),
    Limit("bytes of a post", 256 * MB, 2000 * MB, post, "256000000 bytes"),
)


def try_limits(headrace: Path, scratch: Path) -> list[str]:
    """Prints a table, and returns the problems."""
    rows, problems = [], []
    for limit in LIMITS:
        row = [limit.name, f"{limit.most:,}", f"{limit.cap // MB:,}"]
        for size in (limit.most, limit.most + 1):
            place = Place(scratch / "limit", ["prlimit", f"--data={limit.cap}", headrace])
            place.folder.mkdir()
            start = time.monotonic()
            outcome = limit.attempt(place, size)
            is_refused = not outcome.worked and limit.refusal in outcome.message
            verdict = "works" if outcome.worked else "refused" if is_refused else "fails"
            row.append(f"{verdict}, {time.monotonic() - start:.1f} s")
            if verdict != ("works" if size == limit.most else "refused"):
                problems.append(f"{size:,} {limit.name}: {verdict}\n{outcome.message[:1000]}")
            shutil.rmtree(place.folder)
        rows.append(row)
    print(table(["Limit", "Value", "Memory cap, MB", "At the limit", "One more"], rows))
    return problems
