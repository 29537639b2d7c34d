"""The module `headrace`: the parts of records, values and saved state that need no speed."""

import _collections_abc
import _json
import _signal  # type: ignore[import-not-found]  # `signal` takes longer to load than a small run
import sys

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


class DistantTime:
    """A time outside the years 1 to 9999, which `datetime` cannot hold. A field takes it back."""

    def __init__(self, microseconds: int) -> None:
        self.microseconds = microseconds

    def __repr__(self) -> str:
        return f"DistantTime({self.microseconds})"


PYTHON2_DICT_METHODS: "dict[str, Callable[..., object]]" = {
    "has_key": lambda self, name: name in self,
    "iteritems": lambda self: iter(self.items()),
    "iterkeys": lambda self: iter(self),
    "itervalues": lambda self: iter(self.values()),
}


def complete_fields(fields: type) -> None:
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
        "__eq__": lambda self, other: isinstance(other, mapping) and dict(self) == dict(other),
        "__or__": lambda self, other: dict(self) | dict(other),
        "__ror__": lambda self, other: dict(other) | dict(self),
        "__ior__": lambda self, other: self.update(other) or self,
        "__reversed__": lambda self: reversed(list(self)),
        "__repr__": lambda self: repr(dict(self)),
        "__reduce__": lambda self: (dict, (dict(self),)),
    }
    for name, method in (methods | PYTHON2_DICT_METHODS).items():
        setattr(fields, name, method)
    mapping.register(fields)


def let_json_dump(fields: type) -> None:
    """The C encoder takes only real dicts, and asks `default` about anything else.

    This wraps whichever `default` it is given, and does not import `json`, which is slow to load.
    """
    make = _json.make_encoder

    def make_encoder(markers: "Any", default: "Any", *rest: "Any") -> object:
        def convert(value: "Any") -> object:
            is_fields = type(value) is fields
            return dict(value) if is_fields else default(value)

        return make(markers, convert, *rest)

    vars(_json)["make_encoder"] = make_encoder
    if encoder := sys.modules.get("json.encoder"):
        vars(encoder)["c_make_encoder"] = make_encoder


def complete_record(record: type) -> None:
    """The rest of Data Collector's header. What a record does not carry is None."""

    def attribute(name: str) -> property:
        return property(lambda self: self.attributes.get(name))

    def route(part: str) -> property:
        """As the running stage knows it, unless an attribute overrides that."""
        return property(
            lambda self: self.attributes.get(f"sdc.{part}", vars(sys.modules["sdc"])[f"_{part}"])
        )

    def refuse_java(_self: object) -> None:
        raise AttributeError("sdcRecord is a Java object; use `value` and `attributes`")

    header = {
        "stageCreator": route("creator"),
        "stagesPath": route("path"),
        "trackingId": property(lambda self: self.sourceId),
        "previousTrackingId": property(lambda self: None),
        "sdcRecord": property(refuse_java),
    }
    errors = "Code Message Stage StageLabel Timestamp StackTrace PipelineName DataCollectorId JobId"
    header |= {f"error{part}": attribute(f"error{part}") for part in errors.split()}
    for name, field in header.items():
        setattr(record, name, field)


def set_up(fields: type, record: type, records: type, is_interrupted: "Callable[[], bool]") -> None:
    """Completes the native types, and lets the watchdog's signal end a script."""
    complete_fields(fields)
    let_json_dump(fields)
    complete_record(record)
    _collections_abc.Sequence.register(records)

    def on_signal(_number: int, _frame: object) -> None:
        if is_interrupted():
            raise Interrupt

    _signal.signal(_signal.SIGUSR2, on_signal)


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
    if isinstance(value, DistantTime):
        return "datetime", value.microseconds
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
    if digits.lstrip("-").isdigit() and len(digits) <= sys.int_info.default_max_str_digits:
        return int(digits)
    import decimal

    return decimal.Decimal(digits)


def to_long_float(digits: str) -> LongFloat:
    number = LongFloat(digits)
    number.digits = digits
    return number


def to_datetime(microseconds: int) -> object:
    from datetime import UTC, datetime, timedelta

    try:
        return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=microseconds)
    except OverflowError:
        return DistantTime(microseconds)


make_record: "Callable[[object, object, object], object]"  # Set by the engine.


def restore_record(source_id: object, value: object, attributes: dict[str, str]) -> object:
    return make_record(source_id, value, dict(attributes))  # noqa: F821
