"""Lets a stage import the modules beside its script files, and a virtual environment's packages.

One interpreter serves every stage, and one preview after another. So each stage's neighbours are
in `sys.modules` only while it runs, and an environment's packages only while a stage uses them.
"""

import os
import site
import sys
from collections.abc import Iterable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"


def take_out(names: Iterable[str]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in names if name in sys.modules}


def packages_of(venv: str) -> str:
    return f"{venv}/lib/python{VERSION}/site-packages"


def venv_fault(venv: str) -> tuple[str, str] | None:
    """Why it cannot be used, and a hint. Runs nothing that is in it."""
    hint = f"Make one with `{sys.executable} -m venv FOLDER`."
    try:
        with open(f"{venv}/pyvenv.cfg", errors="replace") as file:
            parts = [line.partition("=") for line in file]
    except OSError as error:
        return f"{venv} is not a virtual environment: pyvenv.cfg: {error.strerror}", hint
    settings = {key.strip(): value.strip() for key, _, value in parts}
    # uv writes only `version_info`.
    version = settings.get("version") or settings.get("version_info") or VERSION
    if version.split(".")[:2] != VERSION.split("."):
        return f"{venv} is for Python {version}, and scripts run in Python {VERSION}", hint
    if not os.path.isdir(packages_of(venv)):
        return f"{venv} has no lib/python{VERSION}/site-packages", hint
    return None


class Venv:
    """Its modules are set aside rather than forgotten, since a compiled one may load only once."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.users = 0
        self._paths: list[str] = []
        self._modules: dict[str, ModuleType] = {}

    def join(self) -> None:
        self.users += 1
        if self.users > 1:
            return
        sys.modules.update(self._modules)
        known = len(sys.path)
        site.addsitedir(packages_of(self.folder))  # Also follows the .pth of an editable install.
        self._paths = sys.path[known:]
        del sys.path[known:]
        # After the standard library, and before the system's packages.
        first = next((at for at, path in enumerate(sys.path) if path.endswith("-packages")), known)
        sys.path[first:first] = self._paths

    def part(self) -> None:
        self.users -= 1
        if self.users > 0:
            return
        sys.path[:] = [path for path in sys.path if path not in self._paths]
        inside = tuple(f"{path}/" for path in self._paths)
        self._modules = take_out(
            name
            for name, module in list(sys.modules.items())
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(inside)
        )


venvs: dict[str, Venv] = {}


def join_venv(folder: str) -> Venv:
    folder = os.path.realpath(folder)
    for other in venvs.values():
        if other.users > 0 and other.folder != folder:
            raise ValueError(
                f"its `venv` is {folder}, and another stage's is {other.folder}; "
                "the stages of a pipeline share one interpreter, so they must use the same"
            )
    venv = venvs.setdefault(folder, Venv(folder))
    venv.join()
    return venv


class Imports:
    """What one stage can import. Between `enter` and `leave`, it is the first of the finders."""

    def __init__(self, folders: list[str], venv: str) -> None:
        self.neighbours: set[str] = set()
        self._folders = folders
        self._modules: dict[str, ModuleType] = {}
        self._venv = join_venv(venv) if venv else None
        PathFinder.invalidate_caches()

    def find_spec(
        self, name: str, _path: Sequence[str] | None, _target: ModuleType | None = None, /
    ) -> ModuleSpec | None:
        package, dot, _ = name.partition(".")
        if dot and package in self.neighbours:
            self.neighbours.add(name)
        if dot or name in sys.stdlib_module_names:
            return None
        spec = PathFinder.find_spec(name, self._folders)
        # As in Python itself, a folder without `__init__.py` gives way to an installed package.
        if spec is None or (spec.loader is None and PathFinder.find_spec(name)):
            return None
        self.neighbours.add(name)
        return spec

    def enter(self) -> None:
        sys.modules.update(self._modules)
        sys.meta_path.insert(0, self)

    def leave(self) -> None:
        sys.meta_path.remove(self)
        self._modules = take_out(self.neighbours)

    def close(self) -> None:
        if self._venv:
            self._venv.part()
