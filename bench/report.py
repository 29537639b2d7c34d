"""Markdown for the report."""

import os
import platform
import re
import subprocess
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

from bench.measure import Bench


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def setting(bench: Bench) -> str:
    """The versions and the hardware."""

    def output(*command: str | Path) -> str:
        return subprocess.check_output(command, text=True).splitlines()[-1].strip()

    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return (
        f"Headrace {output(bench.headrace, '--version')}, DuckDB {version('duckdb')}, "
        f"Polars {version('polars')}, Python {platform.python_version()}.\n"
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{memory / 1e9:.0f} GB of memory, {output('df', '--output=fstype', bench.scratch)}, "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']}.\n"
        f"Times are the median and range of {bench.rounds} rounds; memory is the highest peak."
    )
