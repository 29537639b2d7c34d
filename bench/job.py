"""What a job is: a pipeline, its input, and the same work written for each peer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Peer:
    """`work(file, output)` fills `output/records` and `output/errors`, which exist.

    It imports its own engine, so that no process holds the other one. `module` names that import,
    which is done once before the clock starts.
    """

    name: str
    module: str
    work: Callable[[Path, Path], None]


@dataclass(frozen=True)
class Job:
    name: str
    data: str  # A kind that make_data.py knows, with ".gz" if it is to be compressed.
    rows: int
    peers: tuple[Peer, ...]
    # The file in pipelines/, if it has another name than the job; or else the pipeline itself.
    pipeline: str | Mapping[str, object] = ""
    sorted_by: tuple[str, ...] = ()  # Records that are equal in these may come in any order.
