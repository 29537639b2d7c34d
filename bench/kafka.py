"""The report's section on Kafka: against kcat, with several instances, and in an outage."""

import json
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from bench.agreement import fingerprint
from bench.broker import EAGER, Broker, new_name
from bench.files import input_file
from bench.job import Job
from bench.measure import Bench, BenchError, Sample, cpu_seconds, memory_bytes, wait_until
from bench.report import table
from bench.servers import following, outage, rate_rows, rate_table, running

ROWS = 1_000_000
PARTITIONS = 6
CHECKPOINT_MS = 200

METHOD = """\
Each is timed from launch to exit, on one partition of a broker that shares the machine. Both
producers are idempotent, with acks=all, and both consumers sync their file; only Headrace joins a
group. The eager kcat may queue the whole topic. In a warm-up round, all passed on the same
messages."""

SIZING_METHOD = f"""\
One round each. The instances share {PARTITIONS} partitions and, with the broker, this machine's
cores. They are held while the topic is filled, and timed until all of it is in their files, or
committed to the other topic, with a checkpoint every {CHECKPOINT_MS} ms. CPU is that of the
instances alone. Each message arrived once."""


class Trial:
    """One file of messages, and the ways to move it."""

    def __init__(self, bench: Bench, broker: Broker) -> None:
        self.bench, self.broker = bench, broker
        self.rows = bench.rows or ROWS
        self.file = input_file("events", self.rows)
        self.expected = fingerprint([self.file])
        self.folder = bench.scratch / "kafka"

    def check(self, name: str, files: Iterable[Path]) -> None:
        if fingerprint(files) != self.expected:
            raise BenchError(f"{name} did not pass on the same messages")

    def check_topic(self, name: str, topic: str) -> None:
        self.kcat_consume(topic, *EAGER)
        self.check(name, self.records())

    def records(self) -> Iterable[Path]:
        return self.folder.glob("records/*")

    def example(self, name: str, topic: str, **more: object) -> Sample:
        more |= {"brokers": self.broker.address, "topic": topic}
        return self.bench.run_example(name, self.rows, self.folder, **more)

    def headrace_produce(self, topic: str) -> Sample:
        return self.example("kafka-produce", topic, input=self.file.parent)

    def headrace_consume(self, topic: str) -> Sample:
        return self.example("kafka-consume", topic, output=self.folder, group=new_name())

    def kcat_produce(self, topic: str) -> Sample:
        return self.bench.launch(self.broker.produce_command(topic, self.file))[0]

    def kcat_consume(self, topic: str, *properties: str) -> Sample:
        self.bench.clear(self.folder)
        file = self.folder / "records/out.json"
        file.parent.mkdir(parents=True)
        return self.bench.launch(self.broker.consume_command(topic, file, *properties))[0]


def producing(trial: Trial) -> list[list[str]]:
    producers = {"Headrace": trial.headrace_produce, "kcat": trial.kcat_produce}

    def run(name: str, *, check: bool = False) -> Sample:
        with trial.broker.topic() as topic:
            sample = producers[name](topic)
            if check:
                trial.check_topic(name, topic)
        return sample

    for name in producers:
        run(name, check=True)
    results = trial.bench.interleave({name: partial(run, name) for name in producers})
    return rate_rows("to Kafka", trial.rows, results)


def consuming(trial: Trial) -> list[list[str]]:
    with trial.broker.topic() as topic:
        trial.kcat_produce(topic)
        runs = {
            "Headrace": partial(trial.headrace_consume, topic),
            "kcat": partial(trial.kcat_consume, topic),
            "kcat, eager": partial(trial.kcat_consume, topic, *EAGER),
        }
        for name, run in runs.items():
            run()
            trial.check(name, trial.records())
        return rate_rows("from Kafka", trial.rows, trial.bench.interleave(runs))


def write_pipeline(file: Path, brokers: str, topic: str, sink: dict[str, str]) -> None:
    """Its group is named after the topic, and does not give up an instance that is held."""
    source = {"type": "kafka_consumer", "brokers": brokers, "topics": [topic], "group": topic}
    more = {"format": "json", "properties": {"session.timeout.ms": 120_000}}
    stages = {"source": source | more, "sink": {"inputs": ["source"], **sink}}
    file.parent.mkdir()
    file.write_text(json.dumps({"version": 1, "stages": stages}))


def drain(
    trial: Trial, topic: str, sink: dict[str, str], instances: int, is_done: Callable[[], bool]
) -> list[str]:
    bench, broker, pipeline = trial.bench, trial.broker, trial.folder / "pipeline.yaml"
    bench.clear(trial.folder)
    write_pipeline(pipeline, broker.address, topic, sink)
    with ExitStack() as runs:
        pids = []
        for number in range(instances):
            command = bench.run_command(pipeline, trial.folder / f"state{number}")
            command += ["--checkpoint-interval", str(CHECKPOINT_MS)]
            pids.append(runs.enter_context(following(command, trial.folder / f"log{number}")))
        wait_until(lambda: broker.working_members(topic) == instances, 0.1)
        time.sleep(1)  # Until they have found their offsets.
        for pid in pids:
            os.kill(pid, signal.SIGSTOP)
        trial.kcat_produce(topic)
        start, cpu = time.perf_counter(), cpu_seconds(pids)
        for pid in pids:
            os.kill(pid, signal.SIGCONT)
        wait_until(is_done, 0.05)
        seconds, cpu = time.perf_counter() - start, cpu_seconds(pids) - cpu
        peak = max(memory_bytes(pid, "VmHWM") for pid in pids)
    return [
        str(instances),
        f"{trial.rows / seconds:,.0f}",
        f"{trial.file.stat().st_size / seconds / 1e6:,.0f}",
        f"{cpu / trial.rows * 1e6:.2f}",
        f"{peak / 1e6:,.0f}",
    ]


def to_files(trial: Trial, instances: int) -> list[str]:
    def is_written() -> bool:
        """The group's offsets would also wait for the last files to fall idle."""
        return sum(file.stat().st_size for file in trial.records()) >= trial.file.stat().st_size

    sink = {
        "type": "local_fs",
        "path": "records",
        "max_idle": "0s",
        "max_age": "0s",
        "max_bytes": "0",
    }
    with trial.broker.topic(PARTITIONS) as topic:
        cells = drain(trial, topic, sink, instances, is_written)
    trial.check("Kafka to files", trial.records())
    return ["Kafka to files", *cells]


def to_kafka(trial: Trial, instances: int) -> list[str]:
    with trial.broker.topic(PARTITIONS) as topic, trial.broker.topic(PARTITIONS) as copy:
        sink = {"type": "kafka_producer", "brokers": trial.broker.address, "topic": copy}
        cells = drain(
            trial, topic, sink, instances, lambda: trial.broker.committed(topic) >= trial.rows
        )
        trial.check_topic("Kafka to Kafka", copy)
    return ["Kafka to Kafka", *cells]


def section(bench: Bench, _jobs: Sequence[Job]) -> Iterator[str]:
    print("Comparing with kcat", file=sys.stderr)
    with running("kafka") as (server, address):
        broker = Broker(address)
        trial = Trial(bench, broker)
        yield "## Kafka"
        yield f"{trial.rows:,} JSON messages, {trial.file.stat().st_size / 1e6:,.0f} MB in all."
        yield rate_table(producing(trial) + consuming(trial))
        yield METHOD
        yield table(
            [
                "Pipeline",
                "Instances",
                "Messages a second",
                "MB a second",
                "CPU seconds a million",
                "Peak MB each",
            ],
            [case(trial, instances) for case in (to_files, to_kafka) for instances in (1, 2, 3)],
        )
        yield SIZING_METHOD
        bench.clear(trial.folder)
        with broker.topic() as topic:
            delivered = partial(broker.end_offset, topic)
            data = ("events", trial.rows)
            yield from outage(
                bench, server, "kafka-produce", data, delivered, brokers=address, topic=topic
            )
