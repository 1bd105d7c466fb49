"""Mojo's semantics in Python, in which the twin of each random program runs.

All three ways of running a program share the front end and the early simplifier, so only an
outside opinion can find a fault there. A number is a tuple of lanes. A value that owns
something is the list of the `Int`s inside it.
"""

import math
import operator
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Lanes = tuple[Any, ...]
Owner = list[Lanes]

INTEGER_BITS = {"int": 64} | {
    f"{sign}int{bits}": bits for sign in ("", "u") for bits in (8, 16, 32, 64)
}
FLOAT_FORMATS = {"float32": "f", "float64": "d"}
MASK = (1 << 64) - 1


def fit(dtype: str, value: Any) -> Any:
    """Wraps an integer, or rounds a float."""
    if dtype in FLOAT_FORMATS:
        return struct.unpack(FLOAT_FORMATS[dtype], struct.pack(FLOAT_FORMATS[dtype], value))[0]
    size = 1 << INTEGER_BITS[dtype]
    lowest = 0 if dtype.startswith("u") else -size // 2
    return (int(value) - lowest) % size + lowest


def divide(left: Any, right: Any) -> Any:
    if isinstance(left, int):
        return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
    return left / right if right else left * math.copysign(math.inf, right)


def rounding(direction: Callable[[float], int]) -> Callable[[float], float]:
    return lambda value: math.copysign(direction(value), value) if math.isfinite(value) else value


OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": divide,
    "//": operator.floordiv,
    "%": operator.mod,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "~": operator.invert,
    "neg": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
    "add": operator.add,
    "mul": operator.mul,
    "floor": rounding(math.floor),
    "ceil": rounding(math.ceil),
    "bounded": lambda value: value if 0 <= value < 127 else 1,
    "cast": lambda value: value,
}


def apply(name: str, dtype: str, *operands: Lanes) -> Lanes:
    return tuple(fit(dtype, OPERATIONS[name](*lanes)) for lanes in zip(*operands, strict=True))


def reduce(name: str, dtype: str, lanes: Lanes) -> Lanes:
    result = lanes[:1]
    for lane in lanes[1:]:
        result = apply(name, dtype, result, (lane,))
    return result


def select(comparison: str, left: Lanes, right: Lanes, yes: Lanes, no: Lanes) -> Lanes:
    holds = map(getattr(operator, comparison), left, right)
    return tuple(a if chosen else b for chosen, a, b in zip(holds, yes, no, strict=True))


def total(owner: Owner) -> Lanes:
    return reduce("+", "int", (0, *(value[0] for value in owner)))


class Raised(Exception):
    def __init__(self, payload: Owner) -> None:
        self.payload = payload


def check(error_type: str, value: Lanes) -> Lanes:
    if value[0] % 7 == 3:
        raise Raised([value] if error_type == "Tracked" else [])
    return value


class Ledger:
    def __init__(self) -> None:
        self.values = 0

    def note(self, dtype: str, lanes: Lanes) -> Lanes:
        for lane in lanes:
            if dtype not in FLOAT_FORMATS:
                bits = lane & MASK
            elif math.isnan(lane):
                bits = 1
            else:
                bits = int.from_bytes(struct.pack("<" + FLOAT_FORMATS[dtype], lane), "little")
            self.values = ((self.values ^ bits ^ (bits >> 29)) * 1099511628211 + 1) & MASK
        return lanes

    @contextmanager
    def guard(self, owner: Owner) -> Iterator[None]:
        self.note("int", owner[0])
        try:
            yield
        finally:
            self.note("int", apply("~", "int", owner[0]))


def predict(source: str, function: str, argument: int) -> int:
    """Runs a program's twin, and returns the hash of the values that it records."""
    names = dict(globals())
    exec(source, names)
    ledger = Ledger()
    names[function](ledger, (argument,))
    return ledger.values
