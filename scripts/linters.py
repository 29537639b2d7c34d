"""Runs the linters, and skips each check that has already passed on the same input."""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path("build-lint")
STAMPS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "headrace-lint"
JOBS = 2
INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
SHELL = re.compile(rb"#!.*\b(ba)?sh\b")


@cache
def content(file: Path) -> bytes:
    return file.read_bytes()


@cache
def version(tool: str) -> str:
    text = subprocess.check_output([tool, "--version"], text=True)
    return "".join(line for line in text.splitlines() if "Host CPU" not in line)


@dataclass(frozen=True)
class Check:
    """One run of one tool. Paths start at the top of the checkout, so clones share stamps."""

    command: list[str]
    inputs: list[Path]
    flags: str = ""

    def stamp(self) -> Path:
        files = [(str(file), hashlib.sha256(content(file)).hexdigest()) for file in self.inputs]
        key = json.dumps([version(self.command[0]), self.command, self.flags, files])
        return STAMPS / hashlib.sha256(key.encode()).hexdigest()

    def run(self) -> str | None:
        """What the tool reported, or None if the check passed."""
        done = subprocess.run(self.command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        if done.returncode != 0:
            return done.stdout.decode(errors="replace")
        # A file that was edited meanwhile may not be the one that the stamp describes.
        if all(file.is_file() and file.read_bytes() == content(file) for file in self.inputs):
            self.stamp().touch()
        return None


def project_files() -> list[Path]:
    names = subprocess.check_output(["git", "ls-files", "-z", "-co", "--exclude-standard"])
    return sorted({file for name in names.decode().split("\0") if (file := Path(name)).is_file()})


def settings(file: Path, name: str) -> list[Path]:
    """The configuration files that apply to a file."""
    return [folder / name for folder in file.parents if (folder / name).is_file()]


@cache
def direct_includes(file: Path, folders: tuple[Path, ...]) -> list[Path]:
    places = (
        (folder / name.decode()).resolve()
        for name in INCLUDE.findall(content(file))
        for folder in (file.parent, *folders)
    )
    return [p.relative_to(ROOT) for p in places if p.is_file() and p.is_relative_to(ROOT)]


def with_includes(source: Path, command: str) -> list[Path]:
    """A source file and all that it includes from the checkout, generated files too."""
    folders = tuple(Path(word[2:]) for word in shlex.split(command) if word.startswith("-I"))
    found, waiting = {source}, [source]
    while waiting:
        new = set(direct_includes(waiting.pop(), folders)) - found
        found |= new
        waiting += new
    return sorted(found)


def tidy_checks(files: list[Path]) -> Iterator[Check]:
    entries = json.loads(content(BUILD / "compile_commands.json"))
    commands = {Path(os.path.relpath(entry["file"])): entry["command"] for entry in entries}

    def check(file: Path) -> Check:
        command = commands.get(file, f"-I{shlex.quote(str(ROOT))}")
        inputs = [one for one in with_includes(file, command) if one not in units]
        return Check(
            ["clang-tidy-22", "--quiet", "-p", str(BUILD), str(file)],
            inputs + settings(file, ".clang-tidy"),
            command.replace(str(ROOT), ""),
        )

    # A source is checked in its folder's unit, as it is compiled. A header is checked through the
    # sources that include it, or else on its own.
    units = [file for file in commands if file.parent.name == "Unity"]
    unit_of = {source: unit for unit in units for source in direct_includes(unit, ())}
    chosen = {unit_of.get(file, file) for file in files if file.suffix == ".cpp"}
    sources = [check(file) for file in sorted(chosen)]
    covered = {file for source in sources for file in source.inputs}
    yield from sources
    yield from (check(file) for file in files if file not in covered)


def cpp_checks(files: list[Path]) -> Iterator[Check]:
    cpp = [file for file in files if file.suffix in (".cpp", ".h")]
    for file in cpp:
        command = ["clang-format-22", "--dry-run", "--Werror", str(file)]
        yield Check(command, [file, *settings(file, ".clang-format")])
    yield from tidy_checks(cpp)


def python_checks(files: list[Path]) -> Iterator[Check]:
    def typed(among: Iterable[Path]) -> list[Path]:
        return [file for file in among if file.suffix == ".py" and file.parts[0] != "tests"]

    config = Path("pyproject.toml")
    for file in files:
        if file.suffix in (".py", ".pyi"):
            yield Check(["ruff", "check", "--no-cache", str(file)], [file, config])
            yield Check(["ruff", "format", "--no-cache", "--diff", str(file)], [file, config])
    if typed(files):
        # Types cross files, so mypy always sees them all.
        sources = typed(project_files())
        yield Check(
            ["mypy", "--strict", *map(str, sources)],
            [*sources, config, Path("bench/requirements.txt")],
        )


def shell_checks(files: list[Path]) -> Iterator[Check]:
    sourced = [file for file in project_files() if file.suffix == ".sh"]
    for file in files:
        if file.suffix == ".sh" or (not file.suffix and SHELL.match(content(file))):
            yield Check(["shellcheck", "--external-sources", str(file)], [file, *sourced])


def chosen_files() -> list[Path]:
    parser = argparse.ArgumentParser(prog="scripts/lint", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="files or folders; by default, all")
    paths: list[Path] = [path.resolve() for path in parser.parse_args().paths] or [ROOT]
    os.chdir(ROOT)
    known = project_files()
    chosen: set[Path] = set()
    for path in paths:
        found = [file for file in known if (ROOT / file).is_relative_to(path)]
        if not found:
            parser.error(f"{path} matches no file of the project")
        chosen.update(found)
    return sorted(chosen)


def main() -> int:
    files = chosen_files()
    checks = [*shell_checks(files), *python_checks(files), *cpp_checks(files)]
    due = [check for check in checks if not check.stamp().exists()]
    print(f"{len(due)} checks to run; {len(checks) - len(due)} passed before", flush=True)
    STAMPS.mkdir(parents=True, exist_ok=True)

    failed = []
    pool = ThreadPoolExecutor(JOBS)
    try:
        running = {pool.submit(check.run): shlex.join(check.command) for check in due}
        for future in as_completed(running):
            if (report := future.result()) is not None:
                failed.append(running[future])
                print(f"\n== {running[future]}\n{report}", end="", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)

    if failed:
        print(f"\n{len(failed)} failed:", *sorted(failed), sep="\n  ")
        return 1
    print("All checks passed")
    return 0


if __name__ == "__main__":
    sys.exit(main())
