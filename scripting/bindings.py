"""The names that a stage gives its scripts. sdc.pyi describes them."""

import sys
from types import ModuleType

from headrace import Interrupt, make_record  # type: ignore[import-not-found]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Log:
    """`log.info("{} rows", count)`, with Data Collector's placeholders."""

    def __init__(self, write: "Callable[[int, str], None]") -> None:
        self._write = write

    def _log(self, level: int, message: object, values: tuple[object, ...]) -> None:
        first, *parts = str(message).split("{}", len(values))
        filled = first + "".join(
            f"{value}{part}" for value, part in zip(values, parts, strict=False)
        )
        self._write(level, " ".join([filled, *map(str, values[len(parts) :])]))

    def debug(self, message: object, *values: object) -> None:
        self._log(0, message, values)

    def info(self, message: object, *values: object) -> None:
        self._log(1, message, values)

    def warn(self, message: object, *values: object) -> None:
        self._log(2, message, values)

    def error(self, message: object, *values: object) -> None:
        self._log(3, message, values)

    trace = debug
    warning = warn


class LogStream:
    """Stands in for stdout and stderr, so that `print` cannot show a masked value."""

    encoding = "utf-8"

    def __init__(self, log: Log) -> None:
        self._log = log
        self._line = ""

    def write(self, text: str) -> int:
        *lines, self._line = (self._line + text).split("\n")
        for line in lines:
            self._log.info(line)
        return len(text)

    def flush(self) -> None:
        if self._line:
            self.write("\n")

    def isatty(self) -> bool:
        return False


def create_record(source_id: object = "", /) -> object:
    return make_record(source_id, {}, {})


def create_event(kind: object, version: object = 1, /) -> object:
    import time

    attributes = {
        "sdc.event.type": str(kind),
        "sdc.event.version": str(version),
        "sdc.event.creation_timestamp": str(time.time_ns() // 1_000_000),
    }
    return make_record(f"event:{kind}:{version}", {}, attributes)


def event_sender(
    send: "Callable[[object], bool]", waiting: list[object]
) -> "Callable[[Any], None]":
    """`toEvent`. Events travel with a batch, so while none is open they wait for the next."""

    def to_event(event: "Any", /) -> None:
        if "sdc.event.type" not in getattr(event, "attributes", ()):
            raise TypeError("toEvent takes an event; `sdc.createEvent` makes one")
        if not send(event):
            import copy

            waiting.append(copy.deepcopy(event))

    return to_event


def make_module(
    name: str, api: "dict[str, Any]", preview: bool, parameters: dict[str, object]
) -> ModuleType:
    """A module for one stage's scripts. Being in `sys.modules` lets its classes be pickled."""
    module = sys.modules[name] = ModuleType(name)
    sdc = ModuleType("sdc")
    kinds = "BOOLEAN CHAR BYTE SHORT INTEGER LONG FLOAT DOUBLE DATE DATETIME TIME DECIMAL"
    nulls = {f"NULL_{kind}": None for kind in f"{kinds} BYTE_ARRAY STRING LIST MAP".split()}
    vars(sdc).update(
        api | nulls,
        # So that a script file can import the types that it annotates with.
        Record=type(create_record()),
        Output=type(api["output"]),
        Error=type(api["error"]),
        Log=Log,
        createRecord=create_record,
        createEvent=create_event,
        createMap=lambda _is_list_map=True, /: {},
        isPreview=lambda: preview,
        pipelineParameters=lambda: dict(parameters),
        # Python's imports lock for themselves.
        importLock=lambda: None,
        importUnlock=lambda: None,
    )
    vars(module).update(nulls, sdc=sdc, sdcFunctions=sdc)
    vars(module).update(unicode=str, basestring=str, long=int, xrange=range)
    return module


def describe(error: BaseException, trace: "Any", scope: object, neighbours: set[str]) -> str:
    """The error, after the innermost line of the stage's scripts and of a module beside them."""
    in_script = in_neighbour = ""
    while trace is not None:
        frame = trace.tb_frame
        file = frame.f_code.co_filename
        place = f"{file.rpartition('/')[2].strip('<>')} line {trace.tb_lineno}"
        if frame.f_globals is scope and file != "<string>":  # That is what `eval` was given.
            in_script, in_neighbour = place, ""
        elif frame.f_globals.get("__name__") in neighbours:
            in_neighbour = place
        trace = trace.tb_next
    place = ", ".join(filter(None, (in_script, in_neighbour)))
    if isinstance(error, Interrupt):
        return place
    try:
        text = str(error)
    except Exception:
        text = ""
    return ": ".join(filter(None, (place, type(error).__name__, text)))
