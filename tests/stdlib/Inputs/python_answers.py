"""Prints seeded questions with Python's answers: an operation, two operands and a result a line."""

import base64
import os.path
import random
import struct
from collections.abc import Callable, Iterator

Case = tuple[str, object, object, object]

TEXT_OPERATIONS: dict[str, Callable[[str, str], object]] = {
    "find": lambda a, b: a.encode().find(b.encode()),
    "rfind": lambda a, b: a.encode().rfind(b.encode()),
    "count": lambda a, b: a.count(b),
    "split": lambda a, b: "|".join(a.split(b)),
    "words": lambda a, b: "|".join(a.split()),
    "replace": lambda a, b: a.replace(b, "<>"),
    "strip": lambda a, b: a.strip(b),
    "upper": lambda a, b: a.upper(),
    "less": lambda a, b: a < b,
    "base64": lambda a, b: base64.b64encode(a.encode()).decode(),
    "join": os.path.join,
    "dirname": lambda a, b: os.path.dirname(a),
    "normpath": lambda a, b: os.path.normpath(a),
    "extension": lambda a, b: os.path.splitext(a)[1],
}


def text_cases(rng: random.Random) -> Iterator[Case]:
    def text(length: int) -> str:
        return "".join(rng.choices("aab ..//é€😀", k=length))

    for name, operation in TEXT_OPERATIONS.items():
        a, b = text(rng.choice([0, 3, 20, 90])), text(rng.randint(1, 3))
        yield name, a, b, operation(a, b)


def utf8_cases(rng: random.Random) -> Iterator[Case]:
    data = bytearray("".join(rng.choices("aaaaaaaaaaé€😀", k=rng.randrange(1, 90))).encode())
    data[rng.randrange(len(data))] = rng.randrange(0x20, 0x100)
    yield "lossy", data.hex().upper(), "", data.decode(errors="replace")


def number_cases(rng: random.Random) -> Iterator[Case]:
    bits = rng.getrandbits(63)
    yield "repr", bits, "", repr(struct.unpack("<d", struct.pack("<Q", bits))[0])
    digits = f"{rng.getrandbits(rng.randint(1, 130))}e{rng.randint(-350, 260)}"
    yield "parse", digits, "", repr(float(digits))
    a, b = rng.randint(-(2**62), 2**62), rng.choice([-1, 1]) * rng.randint(1, 2**40)
    yield "divmod", a, b, f"{a // b} {a % b}"


def container_cases(rng: random.Random) -> Iterator[Case]:
    values = [rng.randrange(rng.choice([3, 40, 999])) for _ in range(rng.randrange(150))]
    cut = rng.choice([0, len(values) // 2, len(values)])
    values[:cut] = sorted(values[:cut], reverse=rng.random() < 0.5)
    listed = " ".join(map(str, values))
    yield "sort", listed, "", sorted(values)
    table: dict[int, int] = {}
    for index, key in enumerate(values):
        if table.pop(key, None) is None:
            table[key] = index
    yield "toggle", listed, "", table


def main() -> None:
    rng = random.Random(1)
    for _ in range(500):
        for cases in (text_cases, utf8_cases, number_cases, container_cases):
            for case in cases(rng):
                print(*case, sep="\t")


if __name__ == "__main__":
    main()
