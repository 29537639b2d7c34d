"""A typical use of each stage and each group of functions, on either kind of data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

Stage = Mapping[str, object]


@dataclass(frozen=True)
class Data:
    """The names are those of its fields."""

    name: str
    format: str
    kind: str  # Text with few different values.
    text: str
    number: str
    time: str
    time_pattern: str
    items: str  # The path of a list or map.


DATA = (
    Data(
        "taxi",
        "csv",
        "payment_type",
        "medallion",
        "fare_amount",
        "pickup_datetime",
        "yyyy-MM-dd HH:mm:ss",
        "/",
    ),
    Data("events", "json", "type", "agent", "price_cents", "at", "yyyy-MM-dd'T'HH:mm:ssX", "/tags"),
)


def condition(d: Data) -> str:
    return f"${{record.{d.kind} != 'other'}}"


# By type, and after a comma what sets the case apart.
STAGES: dict[str, Callable[[Data], Stage]] = {
    "remove_fields": lambda d: {"fields": [f"/{d.kind}", f"/{d.number}"]},
    "keep_fields": lambda d: {"fields": [f"/{d.kind}", f"/{d.number}", f"/{d.time}"]},
    "rename_fields": lambda d: {"fields": {f"/{d.kind}": "/a", f"/{d.number}": "/b"}},
    "rename_fields, by pattern": lambda _: {"pattern": "(.*)_(.*)", "to": "$2_$1"},
    "order_fields": lambda d: {"fields": [f"/{d.time}", f"/{d.kind}"]},
    "map_fields, every name": lambda _: {"name": "${str:toUpper(f:name())}"},
    "map_fields, every value": lambda _: {"value": "${str:trim(f:value())}"},
    "replace_values": lambda d: {
        "rules": [{"fields": [f"/{d.kind}"], "when": "${empty f:value()}", "with": "none"}]
    },
    "split_field": lambda d: {"field": f"/{d.time}", "separator": "-", "into": ["/y", "/m", "/d"]},
    "flatten": lambda _: {},
    "pivot": lambda d: {"field": d.items},
    "hash_fields": lambda d: {"fields": [f"/{d.text}"]},
    "hash_fields, HMAC": lambda d: {"fields": [f"/{d.text}"], "key": "not a secret"},
    "deduplicate": lambda d: {"fields": [f"/{d.text}", f"/{d.time}", f"/{d.number}"]},
    "aggregate": lambda d: {
        "group_by": [f"/{d.kind}"],
        "fields": {"/n": "count", "/sum": {"function": "sum", "of": f"/{d.number}"}},
    },
    "distinct": lambda d: {"fields": [f"/{d.kind}"]},
    "sort": lambda d: {"by": [{"field": f"/{d.time}"}]},
    "head": lambda _: {},
    "lookup": lambda d: {
        "key": f"${{record.{d.kind}}}",
        "values": {"CRD": "card", "CSH": "cash", "view": "seen"},
        "into": "/new",
        "on_missing": "pass",
    },
    "database_lookup, cached": lambda d: {
        "url": "sqlite:empty.db",
        "query": "SELECT lower(:kind) AS new",
        "parameters": {"kind": f"${{record.{d.kind}}}"},
    },
    "filter": lambda d: {"condition": condition(d)},
    "stream_selector": lambda d: {"routes": {"chosen": condition(d)}},
    "expression": lambda d: {"fields": {"/new": f"${{record.{d.number} * 2}}"}},
    "field_masker": lambda d: {
        "masks": [
            {"fields": [f"/{d.text}"], "style": "regex", "regex": "(.*)(.{4})", "show_groups": [2]}
        ]
    },
    "type_converter": lambda d: {
        "fields": {
            f"/{d.number}": "double",
            f"/{d.time}": {"to": "datetime", "format": d.time_pattern},
        }
    },
    "parse": lambda d: {
        "field": f"/{d.time}",
        "format": {"type": "regex", "pattern": r"(?P<year>\d+)-(?P<rest>.*)"},
    },
    "serialize": lambda _: {"field": "/", "into": "/new", "format": "json"},
    "python": lambda d: {
        "script": "for record in records:\n"
        f"  record.value['new'] = record.value['{d.kind}'].lower()\n"
        "  output.write(record)"
    },
    "local_fs, JSON": lambda _: {"path": "out", "format": "json"},
    "local_fs, CSV": lambda _: {"path": "out", "format": "csv"},
    "database_table, SQLite": lambda _: {"url": "sqlite:new.db", "table": "t", "create": True},
    "to_error": lambda _: {},
    "finish": lambda _: {"condition": "${false}"},
    "trash": lambda _: {},
}

# By the prefixes that each stands for.
FUNCTIONS: dict[str, Callable[[Data], str]] = {
    "none": lambda d: f"record.{d.text}",
    "record": lambda d: f"record:valueOrDefault('/{d.text}', '')",
    "str": lambda d: f"str:substring(str:toLower(record.{d.text}), 2, 8)",
    "str, with a pattern": lambda d: f"str:regExCapture(record.{d.time}, '([0-9]+):', 1)",
    "math": lambda d: f"math:round(math:sqrt(math:abs(record.{d.number})))",
    "time": lambda d: f'time:extractDateFromString(record.{d.time}, "{d.time_pattern}")',
    "file": lambda _: "file:fileExtension(record:attribute('file'))",
    "list, collection, map": lambda d: f"list:join(str:split(record.{d.time}, '-'), '/')",
    "base64": lambda d: f"base64:encodeString(record.{d.text}, false, 'UTF-8')",
    "uuid": lambda _: "uuid:uuid()",
    "pipeline, job, runtime, sdc, jvm, env": lambda _: "pipeline:title()",
}
