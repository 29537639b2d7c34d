"""How quickly the canvas answers, in a real window on a virtual screen."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence

from bench import report
from bench.files import ROOT, input_file
from bench.job import Job
from bench.measure import Bench, BenchError

STAGES = 200
COLUMNS = 14


def large_pipeline() -> str:
    lines = ["version: 1", "stages:", "  s0: {type: directory, path: in, format: csv}"]
    for number in range(1, STAGES - 1):
        lines.append(f"  s{number}: {{type: filter, inputs: [s{number - 1}], condition: true}}")
    lines += [f"  s{STAGES - 1}: {{type: trash, inputs: [s{STAGES - 2}]}}", "layout:"]
    for number in range(STAGES):
        lines.append(f"  s{number}: [{number % COLUMNS * 270}, {number // COLUMNS * 110}]")
    return "\n".join(lines) + "\n"


def section(bench: Bench, _jobs: Sequence[Job]) -> Iterator[str]:
    print("Measuring the canvas", file=sys.stderr)
    folder = bench.scratch / "canvas"
    folder.mkdir()
    (folder / "in").symlink_to(input_file("taxi", 100_000).parent)
    shutil.copy(ROOT / "pipelines/taxi.yaml", folder)
    (folder / "large.yaml").write_text(large_pipeline())
    # The launch time is taken once the screen is up.
    launch = 'exec "$0" taxi.yaml large.yaml "$(date +%s%3N)"'
    program = bench.headrace.with_name("headrace-canvas-bench")
    done = subprocess.run(
        ["xvfb-run", "-a", "-s", "-screen 0 1920x1200x24", "sh", "-c", launch, program],
        cwd=folder,
        env=os.environ | {"XDG_CONFIG_HOME": str(folder), "XDG_DATA_HOME": str(folder)},
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        raise BenchError(f"the canvas failed: {done.stdout}{done.stderr}")
    times = json.loads(done.stdout.splitlines()[-1])

    def cell(name: str) -> str:
        return "{:.1f} ms ({:.1f})".format(*times[name])

    yield "## The canvas"
    yield report.table(
        ("Canvas", "Median (95th percentile)", "Target"),
        (
            ("launch, until the pipeline is drawn (one launch)", f"{times['window']} ms", "1 s"),
            ("an edit, until the preview of 1,000 records shows it", cell("edit"), "100 ms"),
            (f"a frame, dragging all of {STAGES} stages", cell("drag"), "16 ms"),
            ("a frame, scrolling a preview of 100,000 rows", cell("scroll"), "16 ms"),
        ),
    )
    yield (
        "In a 1280x800 window under Xvfb. A frame is one mouse move or scroll step, until it is "
        "painted."
    )
