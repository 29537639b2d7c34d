"""The parts of the script API that need no speed. Embedded in the program, and run once."""

import _ast
import _collections_abc
import _signal  # type: ignore[import-not-found]  # `signal` takes longer to load than a small run
import sys
from types import CodeType, ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Interrupt(BaseException):
    """Ends a script that is over its time limit, or holds up a stop."""


class Message:
    """`e.message`, which scripts written for Python 2 rely on."""

    def __get__(self, error: BaseException | None, _owner: object = None) -> "str | Message":
        return self if error is None else str(error)


class LongFloat(float):
    """A number with more digits than a float holds. Stored in a field, it gets them all back."""

    digits: str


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


def set_up(fields: type, records: type, is_interrupted: "Callable[[], bool]") -> None:
    """Completes the native types, and lets the watchdog's signal end a script."""
    mapping = _collections_abc.MutableMapping
    for name in ("keys", "items", "values", "popitem", "clear", "update", "setdefault"):
        setattr(fields, name, getattr(mapping, name))

    def pop(self: "Any", name: str, *default: object) -> object:
        if default and name not in self:
            return default[0]
        value = self[name]
        del self[name]
        return value

    methods: dict[str, Callable[..., object]] = {
        "pop": pop,
        "copy": lambda self: dict(self),
        "has_key": lambda self, name: name in self,
        "iteritems": lambda self: iter(self.items()),
        "__eq__": lambda self, other: isinstance(other, mapping) and dict(self) == dict(other),
        "__or__": lambda self, other: dict(self) | dict(other),
        "__repr__": lambda self: repr(dict(self)),
        "__reduce__": lambda self: (dict, (dict(self),)),
    }
    for name, method in methods.items():
        setattr(fields, name, method)
    mapping.register(fields)
    _collections_abc.Sequence.register(records)

    def on_signal(_number: int, _frame: object) -> None:
        if is_interrupted():
            raise Interrupt

    _signal.signal(_signal.SIGUSR2, on_signal)


def make_module(name: str, api: "dict[str, Any]", preview: bool) -> ModuleType:
    """A module for one stage's scripts. Being in `sys.modules` lets its classes be pickled."""
    module = sys.modules[name] = ModuleType(name)
    sdc = ModuleType("sdc")
    parameters = api.pop("parameters")
    vars(sdc).update(
        api,
        createMap=lambda _is_list_map=True: {},
        isPreview=lambda: preview,
        pipelineParameters=lambda: dict(parameters),
        importLock=lambda: None,
        importUnlock=lambda: None,
    )
    kinds = "BOOLEAN CHAR BYTE SHORT INTEGER LONG FLOAT DOUBLE DATE DATETIME TIME DECIMAL"
    nulls = {f"NULL_{kind}": None for kind in f"{kinds} BYTE_ARRAY STRING LIST MAP".split()}
    vars(sdc).update(nulls)
    vars(module).update(nulls, sdc=sdc, sdcFunctions=sdc)
    vars(module).update(unicode=str, basestring=str, long=int, xrange=range)
    return module


def describe(error: BaseException, trace: "Any", files: tuple[str, ...]) -> str:
    """The error, and the innermost line of the stage's own scripts that led to it."""
    place = ""
    while trace is not None:
        file = trace.tb_frame.f_code.co_filename
        if file in files:
            place = f"{file.strip('<>')} line {trace.tb_lineno}"
        trace = trace.tb_next
    if isinstance(error, Interrupt):
        return place
    try:
        text = str(error)
    except Exception:
        text = ""
    return ": ".join(part for part in (place, type(error).__name__, text) if part)


def with_global_names(code: CodeType, text: str) -> CodeType:
    """The same script, with its names declared global: Python caches only such lookups."""
    tree: Any = compile(text, code.co_filename, "exec", _ast.PyCF_ONLY_AST)
    names = list(code.co_names) or ["records"]
    tree.body.insert(0, _ast.Global(names, lineno=1, col_offset=0))
    try:
        return compile(tree, code.co_filename, "exec")
    except (SyntaxError, RecursionError):  # `from __future__` must come first, for one.
        return code


def let_json_dump_fields() -> None:
    """The encoder takes only real dicts, and asks `default` about anything else."""
    import json

    refuse = json.JSONEncoder.default
    if refuse.__module__ == __name__:
        return

    def default(self: json.JSONEncoder, o: object) -> object:
        return dict(o) if isinstance(o, dict) else refuse(self, o)

    json.JSONEncoder.default = default  # type: ignore[method-assign]


def compile_script(text: str, file: str) -> CodeType | tuple[str, int]:
    """The code, or else the fault and its offset in bytes."""
    if "json" in text:  # Importing it for every script would slow small runs.
        let_json_dump_fields()
    try:
        return with_global_names(compile(text, file, "exec"), text)
    except SyntaxError as error:
        lines = text.split("\n")[: error.lineno or 1]
        lines[-1] = lines[-1][: max((error.offset or 1) - 1, 0)]
        return f"Python cannot parse this: {error.msg}", len("\n".join(lines).encode())
    except (ValueError, RecursionError, MemoryError) as error:
        return f"Python cannot parse this: {error!r}", 0


def needs_one_thread(text: str) -> bool:
    """Whether the script may hold something that is tied to a thread, as a SQLite connection is."""
    harmless = (
        "base64 bisect calendar collections copy csv datetime functools hashlib heapq hmac html "
        "ipaddress itertools json math operator random re statistics string struct textwrap "
        "unicodedata urllib.parse uuid zlib zoneinfo"
    )
    imported: set[str] = set()
    nodes: list[Any] = [compile(text, "", "exec", _ast.PyCF_ONLY_AST)]
    while nodes:
        node = nodes.pop()
        if isinstance(node, list):
            nodes += node
        elif isinstance(node, _ast.Import):
            imported.update(alias.name for alias in node.names)
        elif isinstance(node, _ast.ImportFrom):
            imported.add(str(node.module))
        elif isinstance(node, _ast.Name) and node.id in ("__import__", "exec", "eval"):
            return True
        elif isinstance(node, _ast.AST):
            nodes += (getattr(node, field, None) for field in node._fields)
    return not imported.issubset(harmless.split())


def may_put_records_aside(text: str) -> bool:
    """Whether a record that the script has taken, and not written, may yet be written later.

    Only one plain loop rules that out; `sorted(records)` or a comprehension takes them all first.
    """
    import ast

    nodes = list(ast.walk(ast.parse(text)))
    loops = [
        node.iter
        for node in nodes
        if isinstance(node, ast.For | ast.comprehension) and "records" in ast.unparse(node.iter)
    ]
    plain = {node.iter for node in nodes if isinstance(node, ast.For)}
    for node in nodes:
        if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice):
            plain.add(node.value)
        elif isinstance(node, ast.Call):
            name = ast.unparse(node.func)
            if name == "len" or (name == "enumerate" and node in plain):
                plain.update(node.args)
    return len(loops) > 1 or any(
        getattr(node, "id", getattr(node, "attr", "")) == "records" and node not in plain
        for node in nodes
    )


def save_state(state: dict[object, object], initial: set[object]) -> tuple[bytes, list[str]]:
    """The entries that can be saved, each on its own, and what is wrong with the others."""
    if not state and not initial:
        return b"", []
    import pickle

    entries = []
    faults = []
    for entry in list(state.items()):
        try:
            entries.append(pickle.dumps(entry, protocol=5))
        except Exception as error:
            faults.append(f"state[{entry[0]!r}] cannot be saved, and is lost at a restart: {error}")
    removed = [key for key in initial if key not in state]
    return pickle.dumps((entries, removed), protocol=5), faults


def restore_state(state: dict[object, object], saved: bytes) -> list[str]:
    """Lays the saved entries over what the init script made. Returns what could not be loaded."""
    import pickle

    entries, removed = pickle.loads(saved)
    faults = []
    for key in removed:
        state.pop(key, None)
    for entry in entries:
        try:
            state.update([pickle.loads(entry)])
        except Exception as error:
            faults.append(f"a saved state entry cannot be loaded: {error!r}")
    return faults


def simplify(value: "Any") -> tuple[str, object]:
    """A value of any other type, as one that the engine knows."""
    if isinstance(value, _collections_abc.Mapping):
        return "plain", dict(value)
    if isinstance(value, bytearray | memoryview):
        return "plain", bytes(value)
    if isinstance(value, _collections_abc.Iterable):
        return "plain", list(value)
    decimal = sys.modules.get("decimal")
    if decimal and isinstance(value, decimal.Decimal):
        if not value.is_finite():
            raise ValueError(f"a field cannot hold {value}")
        return "decimal", str(value) if abs(value.adjusted()) > 100 else f"{value:f}"
    times = sys.modules.get("datetime")
    if times and isinstance(value, times.date):
        if not isinstance(value, times.datetime):
            value = times.datetime(value.year, value.month, value.day)
        if value.utcoffset() is None:
            value = value.replace(tzinfo=times.UTC)
        since = value - times.datetime(1970, 1, 1, tzinfo=times.UTC)
        return "datetime", since // times.timedelta(microseconds=1)
    return "plain", str(value)


def to_decimal(digits: str) -> object:
    if digits.lstrip("-").isdigit():
        return int(digits)
    import decimal

    return decimal.Decimal(digits)


def to_long_float(digits: str) -> LongFloat:
    number = LongFloat(digits)
    number.digits = digits
    return number


def to_datetime(microseconds: int) -> object:
    from datetime import UTC, datetime, timedelta

    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=microseconds)


make_record: "Callable[[object, object, object], object]"  # Set by the engine.


def restore_record(source_id: object, value: object, attributes: dict[str, str]) -> object:
    return make_record(source_id, value, dict(attributes))  # noqa: F821


def create_record(source_id: object = "") -> object:
    return make_record(source_id, {}, {})  # noqa: F821
