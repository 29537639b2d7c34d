"""The report's section on what each stage and each group of functions costs for one record."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bench.files import input_file
from bench.job import Job
from bench.measure import Bench, BenchError
from bench.report import table
from bench.stage_cases import DATA, FUNCTIONS, STAGES, Data, Stage

ROWS = 100_000
ROUNDS = 3
# They have sections of their own, or give what `directory` and `local_fs` do.
ELSEWHERE = {"origin", "kafka_producer", "stdout", "placeholder", "placeholder_destination"}

METHOD = f"""\
Nanoseconds for each record that enters the stage, by the run's own clocks: the least of {ROUNDS}
runs of {ROWS:,} records on one thread. `directory` is the parsing alone. A group of functions is
one typical call in an `expression` stage; the first row is that stage making a plain copy."""


def pipeline_for(data: Data, stage: Stage, roles: Mapping[str, str], folder: Path) -> Path:
    source = {"type": "directory", "path": str(input_file(data.name, ROWS).parent)}
    stages: dict[str, Stage] = {"directory": source | {"format": data.format}}
    stages["case"] = {"inputs": ["directory"], **stage}
    if roles[str(stage["type"])] == "processor":
        routes = stage.get("routes")
        outputs = [f"case.{name}" for name in routes] if isinstance(routes, dict) else []
        stages["end"] = {
            "type": "trash",
            "inputs": [*outputs, "case.default"] if outputs else "case",
        }
    file = folder / "pipeline.yaml"
    file.write_text(json.dumps({"version": 1, "stages": stages, "max_errors": "100%"}))
    return file


def nanoseconds(
    bench: Bench, data: Data, stage: Stage, roles: Mapping[str, str], name: str
) -> float:
    folder, times = bench.scratch / "stages", []
    for _ in range(ROUNDS):
        bench.clear(folder)
        folder.mkdir()
        (folder / "empty.db").touch()
        command = bench.run_command(pipeline_for(data, stage, roles, folder), folder / "state")
        counts = json.loads(bench.launch([*command, "--threads", "1"])[1])["stages"]
        if counts["case"]["errors"] and stage["type"] != "to_error":
            raise BenchError(f"{stage} rejected records")
        times.append(counts[name]["seconds"] * 1e9 / counts[name]["in"])
    return float(min(times))


def section(bench: Bench, _jobs: Sequence[Job]) -> Iterator[str]:
    print("Measuring each stage", file=sys.stderr)
    catalogue = json.loads(bench.launch([bench.headrace, "stages", "--json"])[1])
    roles = {stage["type"]: stage["role"] for stage in catalogue["stages"]}
    groups = {one["name"].split(":")[0] for one in catalogue["functions"] if ":" in one["name"]}
    wanted = {name for name, role in roles.items() if not {name, role} & ELSEWHERE}
    have = {name.split(",")[0] for name in STAGES} | {
        g for name in FUNCTIONS for g in name.split(", ")
    }
    if missing := (wanted | groups) - have - {"f", "drift", "alert"}:
        raise BenchError(f"bench/stage_cases.py lacks {', '.join(sorted(missing))}")

    def row(label: str, stages: Sequence[Stage], name: str = "case") -> list[str]:
        pairs = zip(DATA, stages, strict=True)
        return [label, *(f"{nanoseconds(bench, *pair, roles, name):,.0f}" for pair in pairs)]

    rows = [row("directory", [{"type": "trash"}] * len(DATA), "directory")]
    for label, make in STAGES.items():
        rows.append(row(label, [{"type": label.split(",")[0], **make(data)} for data in DATA]))
    yield "## Each stage"
    yield METHOD
    yield table(["Stage", *(data.name for data in DATA)], rows)
    yield table(
        ["Functions", *(data.name for data in DATA)],
        [
            row(
                label,
                [{"type": "expression", "fields": {"/new": f"${{{call(data)}}}"}} for data in DATA],
            )
            for label, call in FUNCTIONS.items()
        ],
    )
