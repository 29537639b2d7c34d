"""Compiles scripts, and tells from their text how they must be run. Runs none of them."""

import _ast
from types import CodeType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A file is given as bytes, so that Python heeds its byte-order mark or `coding` line.
Source = str | bytes


def with_global_names(code: CodeType, text: Source) -> CodeType:
    """The same script, with its names declared global: Python caches only such lookups."""
    tree: Any = compile(text, code.co_filename, "exec", _ast.PyCF_ONLY_AST)
    names = list(code.co_names) or ["records"]
    tree.body.insert(0, _ast.Global(names, lineno=1, col_offset=0))
    try:
        return compile(tree, code.co_filename, "exec")
    except (SyntaxError, RecursionError):  # `from __future__` must come first, for one.
        return code


def compile_script(text: Source, file: str) -> CodeType | tuple[str, int, int]:
    """The code, or else the fault with its line and column."""
    try:
        return with_global_names(compile(text, file, "exec"), text)
    except SyntaxError as error:
        return error.msg, max(error.lineno or 1, 1), max(error.offset or 1, 1)
    except (ValueError, RecursionError, MemoryError) as error:
        return repr(error), 1, 1


def offset_of(text: str, line: int, column: int) -> int:
    """In bytes."""
    lines = text.split("\n")[:line]
    lines[-1] = lines[-1][: column - 1]
    return len("\n".join(lines).encode())


def needs_one_thread(text: Source) -> bool:
    """Whether the script may hold something that is tied to a thread, as a SQLite connection is."""
    harmless = (
        "base64 bisect calendar collections copy csv datetime functools hashlib heapq hmac html "
        "ipaddress itertools json math operator random re statistics string struct textwrap "
        "unicodedata urllib.parse uuid zlib zoneinfo __future__ sdc typing"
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


def may_put_records_aside(text: Source) -> bool:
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
