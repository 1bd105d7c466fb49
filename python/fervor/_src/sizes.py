"""Symbolic sizes: polynomials that pass for integers while a function is traced.

Each carries the value that it has in the call being traced. Whatever needs a definite answer gets
that call's, and leaves a guard, which later calls must satisfy to reuse the trace.
"""

from __future__ import annotations

import contextlib
import numbers
import operator
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import prod
from typing import Any, TypeAlias

from fervor._src.symbolic_float import SymbolicNumber

# A sum of coefficients times products of atoms. An atom is its rmo text: `s0`, or a quotient.
Terms: TypeAlias = tuple[tuple[tuple[str, ...], int], ...]
Relation: TypeAlias = Callable[[int, int], bool]


class Scope:
    """The symbols of one trace, and what has been assumed about them."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.examples: list[int] = []
        self.quotients: dict[str, tuple[Terms, Terms]] = {}
        self.guards: dict[tuple[Terms, Relation], bool] = {}
        self.is_open = True

    def symbol(self, example: int, name: str | None = None) -> Size:
        atom = f"s{len(self.names)}"
        self.names.append(atom if name is None else name)
        self.examples.append(example)
        return Size(self, (((atom,), 1),), example)

    def evaluate(self, terms: Terms, values: Sequence[int]) -> int:
        def atom_value(atom: str) -> int:
            if atom not in self.quotients:
                return values[int(atom[1:])]
            dividend, divisor = (self.evaluate(part, values) for part in self.quotients[atom])
            return dividend // divisor

        return sum(factor * prod(map(atom_value, atoms)) for atoms, factor in terms)

    def admits(self, values: Sequence[int]) -> bool:
        """Guards are tried in order, so a divisor is known not to be zero before it is used."""
        return all(
            relation(self.evaluate(terms, values), 0) == outcome
            for (terms, relation), outcome in self.guards.items()
        )


def _terms(value: Dim) -> Terms:
    return value.terms if isinstance(value, Size) else (((), value),) if value else ()


def _text(terms: Terms) -> str:
    text = ""
    for atoms, factor in sorted(terms, key=lambda term: (term[1] < 0, not term[0])):
        factors = atoms if atoms and abs(factor) == 1 else (str(abs(factor)), *atoms)
        text += (" + " if factor > 0 else " - ") + " * ".join(factors)
    return text[3:] if text.startswith(" + ") else "0" + text


def _arithmetic(
    combine: Callable[[Dim, Dim], Dim], plain: Callable[[Any, Any], Any], reflected: bool = False
) -> Callable[[Size, Any], Any]:
    def method(self: Size, other: Any) -> Any:
        if isinstance(other, numbers.Integral):
            a, b = as_size(self), as_size(other)
            chosen = combine if isinstance(a, Size) or isinstance(b, Size) else plain
            return chosen(b, a) if reflected else chosen(a, b)
        return self._float_operation(plain, other, reflected)

    return method


def _comparison(relation: Relation) -> Callable[[Size, Any], bool]:
    def method(self: Size, other: Any) -> Any:
        if not isinstance(other, numbers.Integral):
            return self._compare(relation, other)
        difference = self - as_size(other)
        if not isinstance(difference, Size):
            return relation(difference, 0)
        outcome = relation(difference.example, 0)
        difference.scope.guards[difference.terms, relation] = outcome
        return outcome

    return method


def _build(a: Dim, b: Dim, sums: dict[tuple[str, ...], int], value: int) -> Dim:
    """The result of an operation on `a` and `b`, of which at least one is symbolic."""
    terms = tuple(sorted(term for term in sums.items() if term[1]))
    if not any(atoms for atoms, _ in terms):
        return value
    return Size(next(x.scope for x in (a, b) if isinstance(x, Size)), terms, value)


def _add(a: Dim, b: Dim) -> Dim:
    sums = Counter(dict(_terms(a)))
    sums.update(dict(_terms(b)))
    return _build(a, b, sums, example(a) + example(b))


def _multiply(a: Dim, b: Dim) -> Dim:
    sums: Counter[tuple[str, ...]] = Counter()
    for left, m in _terms(a):
        for right, n in _terms(b):
            sums[tuple(sorted(left + right))] += m * n
    return _build(a, b, sums, example(a) * example(b))


def _floor_divide(a: Dim, b: Dim) -> Dim:
    if b == 0:
        raise ZeroDivisionError("integer division or modulo by zero")
    if b < 0:
        return -a // -b
    value = example(a) // example(b)
    if same(a, b):
        return value
    # Whole multiples of a one-term divisor come out of the quotient.
    whole: Counter[tuple[str, ...]] = Counter()
    rest = dict(_terms(a))
    if len(_terms(b)) == 1:
        ((divisor_atoms, divisor),) = _terms(b)
        for atoms, factor in _terms(a):
            if Counter(divisor_atoms) <= Counter(atoms):
                others = tuple((Counter(atoms) - Counter(divisor_atoms)).elements())
                whole[others], rest[atoms] = divmod(factor, divisor)
    remainder = tuple(term for term in rest.items() if term[1])
    if remainder and (isinstance(b, Size) or any(atoms for atoms, _ in remainder)):
        atom = f"(({_text(remainder)}) floordiv ({_text(_terms(b))}))"
        scope = next(x.scope for x in (a, b) if isinstance(x, Size))
        scope.quotients[atom] = remainder, _terms(b)
        whole[(atom,)] += 1
    return _build(a, b, whole, value)


def _subtract(a: Dim, b: Dim) -> Dim:
    return _add(a, b * -1)


def _modulo(a: Dim, b: Dim) -> Dim:
    return a - a // b * b


class Size(SymbolicNumber):
    """A size that depends on `dynamic_dims`. Use it as an int."""

    __slots__ = ("scope", "terms")
    example: int

    def __init__(self, scope: Scope, terms: Terms, example: int) -> None:
        self.scope, self.terms, self.example = scope, terms, example

    __add__: Callable[[Size, Dim], Dim] = _arithmetic(_add, operator.add)
    __radd__: Callable[[Size, Dim], Dim] = _arithmetic(_add, operator.add, True)
    __sub__: Callable[[Size, Dim], Dim] = _arithmetic(_subtract, operator.sub)
    __rsub__: Callable[[Size, Dim], Dim] = _arithmetic(_subtract, operator.sub, True)
    __mul__: Callable[[Size, Dim], Dim] = _arithmetic(_multiply, operator.mul)
    __rmul__: Callable[[Size, Dim], Dim] = _arithmetic(_multiply, operator.mul, True)
    __floordiv__: Callable[[Size, Dim], Dim] = _arithmetic(_floor_divide, operator.floordiv)
    __rfloordiv__: Callable[[Size, Dim], Dim] = _arithmetic(_floor_divide, operator.floordiv, True)
    __mod__: Callable[[Size, Dim], Dim] = _arithmetic(_modulo, operator.mod)
    __rmod__: Callable[[Size, Dim], Dim] = _arithmetic(_modulo, operator.mod, True)
    __eq__ = _comparison(operator.eq)
    __ne__ = _comparison(operator.ne)
    __lt__ = _comparison(operator.lt)
    __le__ = _comparison(operator.le)
    __gt__ = _comparison(operator.gt)
    __ge__ = _comparison(operator.ge)
    __hash__ = SymbolicNumber.__hash__

    def __pow__(self, exponent: Any) -> Any:
        if isinstance(exponent, int) and 0 <= exponent <= 8:
            return product([self] * exponent)
        return super().__pow__(exponent)

    def __divmod__(self, other: Dim) -> tuple[Dim, Dim]:
        return self // other, self % other

    def pin(self) -> int:
        if self.scope.is_open:
            self.scope.guards[_terms(self - self.example), operator.eq] = True
        return self.example

    def __index__(self) -> int:
        return self.pin()

    def __getattr__(self, name: str) -> Any:
        """The methods of int, such as `bit_length`."""
        if name.startswith("_") or not hasattr(int, name):
            raise AttributeError(f"'int' object has no attribute {name!r}")
        return getattr(self.pin(), name)

    def __repr__(self) -> str:
        text = re.sub(r"s(\d+)", lambda atom: self.scope.names[int(atom[1])], _text(self.terms))
        return text.replace(" floordiv ", " // ")


numbers.Integral.register(Size)

Dim: TypeAlias = int | Size
Shape: TypeAlias = tuple[Dim, ...]


def as_size(value: Any) -> Dim:
    """Like `operator.index`, but a live symbol stays one."""
    if type(value) is int:
        return value
    return value if isinstance(value, Size) and value.scope.is_open else operator.index(value)


@contextlib.contextmanager
def reopened(sizes: Iterable[Dim]) -> Iterator[None]:
    """Keeps arithmetic on these sizes symbolic, though their trace has ended."""
    closed = {size.scope for size in sizes if isinstance(size, Size) and not size.scope.is_open}
    for scope in closed:
        scope.is_open = True
    try:
        yield
    finally:
        for scope in closed:
            scope.is_open = False


def example(size: Dim) -> int:
    return size.example if isinstance(size, Size) else size


def rmo_text(size: Dim) -> str:
    return _text(_terms(size))


def same(a: Dim, b: Dim) -> bool:
    """Whether two sizes are equal for all values of the symbols. It leaves no guard."""
    if isinstance(a, int):
        return isinstance(b, int) and a == b
    return isinstance(b, Size) and a.terms == b.terms


def product(sizes: Sequence[Dim]) -> Dim:
    result: Dim = 1
    for size in sizes:
        result = result * size
    return result
