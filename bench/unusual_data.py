"""Made-up input of the kinds that nothing is tuned to."""

import json
import random
from collections.abc import Callable

from bench.make_data import Lines, taxi, word

PARTITIONS = 5000


def quoted(rng: random.Random, rows: int) -> Lines:
    """Taxi trips with every field in quotes."""
    for line in taxi(rng, rows):
        yield '"' + line[:-1].replace(",", '","') + '"\n'


def wide(rng: random.Random, rows: int) -> Lines:
    numbers = [str(number) for number in range(10_000)]
    yield ",".join(f"column_{number}" for number in range(500)) + "\n"
    for _ in range(rows):
        yield ",".join(rng.choices(numbers, k=500)) + "\n"


def narrow(rng: random.Random, rows: int) -> Lines:
    yield "id,key,amount\n"
    for row in range(rows):
        yield f"{row},{rng.randrange(PARTITIONS)},{rng.randrange(1000)}\n"


def prose(rng: random.Random, rows: int) -> Lines:
    """About 2 KB of text a row, in four scripts, with commas and now and then a quote."""
    words = [
        "".join(chr(first + rng.randrange(24)) for _ in range(rng.randint(2, 8)))
        for first in (0x3B1, 0x430, 0x4E00, 0x1F600)
        for _ in range(500)
    ]
    words += ["so,"] * 100 + ['""so""'] * 5
    yield "id,text\n"
    for row in range(rows):
        yield f'{row},"{" ".join(rng.choices(words, k=140))}"\n'


def deep(rng: random.Random, rows: int) -> Lines:
    """Maps and lists, 24 levels deep."""
    for row in range(rows):
        value: object = {"name": word(rng)}
        for _ in range(11):
            value = {"n": rng.randrange(1000), "in": [value]}
        yield json.dumps({"id": row, "tree": value}, separators=(",", ":")) + "\n"


def scattered(rng: random.Random, rows: int) -> Lines:
    """No key ever comes twice."""
    for row in range(rows):
        record = {f"k{row}_{slot}": rng.randrange(1000) for slot in range(8)}
        yield json.dumps(record, separators=(",", ":")) + "\n"


UNUSUAL_KINDS: dict[str, Callable[[random.Random, int], Lines]] = {
    make.__name__: make for make in (quoted, wide, narrow, prose, deep, scattered)
}
