"""Sums of products over named axes, as matrix products."""

from __future__ import annotations

import itertools
import operator
import re
import string
from collections import Counter
from collections.abc import Iterable, Sequence
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple

from fervor._src import basic
from fervor._src.convert import TensorLike, promoted
from fervor._src.dtypes import working_type
from fervor._src.shapes import Axes, as_axes, broadcast_shapes, is_stretched
from fervor._src.sizes import Dim, example, product

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

_SEARCHED = 5
"""Every order is tried for up to this many operands. For more, the cheapest step comes first."""

Labels = Sequence[str]


class _Term(NamedTuple):
    """A tensor with a distinct label for each axis."""

    x: Tensor
    labels: Labels

    def arranged(self, *groups: Labels) -> Tensor:
        """With one axis for each group of labels."""
        sizes = dict(zip(self.labels, self.x.shape, strict=True))
        x = basic.transpose(self.x, [self.labels.index(label) for each in groups for label in each])
        return basic.reshape(x, [product([sizes[label] for label in each]) for each in groups])

    def keeping(self, wanted: set[str]) -> _Term:
        axes = [axis for axis, label in enumerate(self.labels) if label not in wanted]
        return _Term(basic.reduce("add", self.x, axes), [a for a in self.labels if a in wanted])


def _labels(text: str, hidden: int) -> list[str]:
    """The axes of an ellipsis are numbered from its end, so that they broadcast."""
    before, dots, after = text.partition("...")
    return [*before, *(f"...{i}" for i in range(hidden if dots else 0, 0, -1)), *after]


def _parse(subscripts: str, operands: Sequence[Tensor]) -> tuple[list[Labels], Labels]:
    text, arrow, output = subscripts.replace(" ", "").partition("->")
    inputs = text.split(",")
    for each in [*inputs, output]:
        if not re.fullmatch(r"[^\W\d_]*(\.\.\.)?[^\W\d_]*", each):
            raise ValueError(f"einsum: {each!r} is not made of letters and at most one '...'")
    if len(inputs) != len(operands):
        raise ValueError(
            f"einsum: {subscripts!r} names {len(inputs)} operands, but got {len(operands)}"
        )
    hidden = [x.ndim - len(each.replace(".", "")) for each, x in zip(inputs, operands, strict=True)]
    for each, count, x in zip(inputs, hidden, operands, strict=True):
        if count < 0 or (count > 0 and "..." not in each):
            raise ValueError(f"einsum: {each!r} does not name the axes of the shape {x.shape}")
    counts = Counter(letter for letter in text if letter.isalpha())
    if not arrow:
        output = "..." + "".join(sorted(letter for letter in counts if counts[letter] == 1))
    for letter in output.replace(".", ""):
        if letter not in counts or output.count(letter) > 1:
            raise ValueError(f"einsum: the result's {letter!r} must appear once, and in an operand")
    return list(map(_labels, inputs, hidden)), _labels(output, max(hidden))


def _from_sublists(arguments: Sequence[Any]) -> list[Any]:
    """NumPy's other form, in which a list of integers follows each operand."""

    def text(sublist: Iterable[Any]) -> str:
        letters = string.ascii_uppercase + string.ascii_lowercase
        items = [item if item is ... else operator.index(item) for item in sublist]
        if any(item is not ... and not 0 <= item < len(letters) for item in items):
            raise ValueError(f"einsum: an axis is numbered from 0 to 51, but got {items}")
        return "".join("..." if item is ... else letters[item] for item in items)

    output = f"->{text(arguments[-1])}" if len(arguments) % 2 else ""
    return [",".join(map(text, arguments[1::2])) + output, *arguments[:-1:2]]


def _diagonal(x: Tensor, labels: Labels) -> _Term:
    for first, second in itertools.combinations(range(len(labels)), 2):
        if labels[first] == labels[second]:
            size = x.shape[first]
            if size != x.shape[second]:
                raise ValueError(f"einsum: the axes {labels[first]!r} of {x.shape} differ in size")
            others = [axis for axis in range(x.ndim) if axis not in (first, second)]
            x = basic.transpose(x, [*others, first, second])
            x = basic.reshape(x, (*x.shape[:-2], size * size))
            x = basic.gather(x, basic.iota(size) * (size + 1), x.ndim - 1)
            return _diagonal(x, [labels[axis] for axis in (*others, first)])
    return _Term(x, labels)


def _agreed(terms: Sequence[_Term]) -> tuple[list[_Term], dict[str, Dim]]:
    """Gives each label one size, and drops the axes of size 1 that broadcast."""
    sizes: dict[str, Dim] = {}
    for x, labels in terms:
        for label, size in zip(labels, x.shape, strict=True):
            pair = [(sizes.get(label, size),), (size,)]
            (sizes[label],) = broadcast_shapes(pair, f"einsum, for the axis {label[:3]!r}")
    agreed = []
    for x, labels in terms:
        kept = [a for a, n in zip(labels, x.shape, strict=True) if not is_stretched(n, sizes[a])]
        agreed.append(_Term(basic.reshape(x, [sizes[label] for label in kept]), kept))
    return agreed, sizes


def _path(
    terms: list[set[str]], output: set[str], sizes: dict[str, Dim]
) -> tuple[int, list[tuple[int, int]]]:
    """The multiplications, and the pairs to contract in turn. Each product goes to the end."""
    if len(terms) == 1:
        return 0, []
    pairs = itertools.combinations(range(len(terms)), 2)
    steps = [(prod(example(sizes[a]) for a in terms[i] | terms[j]), i, j) for i, j in pairs]
    if len(terms) > _SEARCHED:
        steps = [min(steps, key=lambda step: (terms[step[1]].isdisjoint(terms[step[2]]), step))]
    paths = []
    for cost, i, j in steps:
        rest = [term for k, term in enumerate(terms) if k not in (i, j)]
        later, path = _path([*rest, (terms[i] | terms[j]) & output.union(*rest)], output, sizes)
        paths.append((cost + later, [(i, j), *path]))
    return min(paths)


def _contract(a: _Term, b: _Term, wanted: set[str], output: Labels, sizes: dict[str, Dim]) -> _Term:
    # The operand with the result's last axis gives the columns, which saves a transposition.
    if output and output[-1] in a.labels and output[-1] not in b.labels:
        a, b = b, a
    a, b = a.keeping(wanted | {*b.labels}), b.keeping(wanted | {*a.labels})
    batch = [label for label in a.labels if label in b.labels and label in wanted]
    inner = [label for label in a.labels if label not in wanted]
    rows = [label for label in a.labels if label not in b.labels]
    columns = [label for label in b.labels if label not in a.labels]
    if not inner:
        labels = [*a.labels, *columns]
        lhs, rhs = (t.arranged(*[[c] if c in t.labels else [] for c in labels]) for t in (a, b))
        return _Term(lhs * rhs, labels)
    leading = [[label] for label in batch]
    y = basic.matmul(a.arranged(*leading, rows, inner), b.arranged(*leading, inner, columns))
    labels = [*batch, *rows, *columns]
    return _Term(basic.reshape(y, [sizes[label] for label in labels]), labels)


def _sum_of_products(
    operands: Sequence[Tensor], inputs: Sequence[Labels], output: Labels
) -> Tensor:
    dtype = operands[0].dtype
    wide = [basic.cast(x, working_type(dtype)) for x in operands]
    terms, sizes = _agreed(list(map(_diagonal, wide, inputs)))
    counts = Counter(label for labels in (output, *[t.labels for t in terms]) for label in labels)
    terms = [term.keeping({label for label in counts if counts[label] > 1}) for term in terms]
    for i, j in _path([set(term.labels) for term in terms], set(output), sizes)[1]:
        b, a = terms.pop(j), terms.pop(i)
        wanted = set(output).union(*[term.labels for term in terms])
        terms.append(_contract(a, b, wanted, output, sizes))
    return basic.cast(terms[0].arranged(*[[label] for label in output]), dtype)


def einsum(subscripts: Any, *operands: Any, optimize: Any = True) -> Tensor:
    """NumPy's `einsum`. It always chooses the order of the products, whatever `optimize` says."""
    if not operands:
        raise ValueError("einsum needs subscripts and at least one operand")
    if not isinstance(subscripts, str):
        subscripts, *given = _from_sublists([subscripts, *operands])
        operands = tuple(given)
    tensors = promoted(operands)
    return _sum_of_products(tensors, *_parse(subscripts, tensors))


def tensordot(x: TensorLike, y: TensorLike, axes: int | Sequence[Axes] = 2) -> Tensor:
    """Sums over the last `axes` axes of `x` and the first of `y`, or over two lists of axes."""
    a, b = promoted((x, y))
    operation = f"tensordot of {a.shape} and {b.shape} over {axes}"
    if not isinstance(axes, Iterable):
        if not 0 <= operator.index(axes) <= min(a.ndim, b.ndim):
            raise ValueError(f"{operation}: they do not both have that many axes")
        axes = range(a.ndim - axes, a.ndim), range(axes)
    if len(axes) != 2:
        raise ValueError(f"{operation}: give a number, or the axes of each operand")
    left, right = as_axes(axes[0], a.ndim), as_axes(axes[1], b.ndim)
    if [a.shape[i] for i in left] != [b.shape[i] for i in right]:
        raise ValueError(f"{operation}: the sizes differ")
    first = [f"x{i}" for i in range(a.ndim)]
    second = [first[left[right.index(i)]] if i in right else f"y{i}" for i in range(b.ndim)]
    output = [label for label in first + second if (label in first) != (label in second)]
    return _sum_of_products([a, b], [first, second], output)
