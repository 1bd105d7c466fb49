"""`jvp`, `vjp`, `grad` and the Jacobians, over pytrees."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeAlias

from fervor._src import basic, tree
from fervor._src.autograd.cells import is_fixed, is_state
from fervor._src.autograd.record import unrecorded
from fervor._src.convert import as_tensor, as_type, is_operand
from fervor._src.core import alias
from fervor._src.ops.creation import eye
from fervor._src.sharding.placing import placed_like
from fervor._src.sizes import Dim, product
from fervor._src.state import state
from fervor._src.transforms.arguments import Template, take_tensors, wraps
from fervor._src.transforms.batching import map_batch
from fervor._src.transforms.forward import or_zeros, push_forward
from fervor._src.transforms.reverse import linearize

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

Function: TypeAlias = Callable[..., Any]
ArgNums: TypeAlias = int | Sequence[int]


def _tensors(value: Any, name: str, role: str) -> tuple[list[Tensor], tree.PyTreeDef]:
    leaves, structure = tree.tree_flatten(value)
    for leaf in leaves:
        if not is_operand(leaf):
            raise TypeError(f"{name}: {role} must be tensors, but one is a {type(leaf).__name__}")
    return [alias(as_tensor(leaf)) for leaf in leaves], structure


def _matching(
    value: Any, structure: tree.PyTreeDef, primals: Sequence[Tensor], name: str, role: str
) -> list[Tensor]:
    """Tangents or cotangents, in the dtypes of the primals that they belong to."""
    parts = tree.subtrees(structure, value, f"{name}: the {role}s have another structure")
    tensors = [as_type(part, x.dtype) for part, x in zip(parts, primals, strict=True)]
    for t, x in zip(tensors, primals, strict=True):
        if t.shape != x.shape:
            raise ValueError(f"{name}: a {role} has shape {t.shape} for a value of shape {x.shape}")
    return [basic.reshape(t, x.shape) for t, x in zip(tensors, primals, strict=True)]


class _Flat:
    """A function of pytrees as one of tensors. Its auxiliary results come last."""

    result_structure: tree.PyTreeDef
    result_count: int
    aux: Template

    def __init__(
        self, function: Function, primals: Sequence[Any], has_aux: bool, name: str
    ) -> None:
        wraps(function, name)
        if state.axes and name != "jvp" and state.axes[0].is_around(state.staging):
            raise NotImplementedError(
                f"inside shard_map, {name} cannot run in the body of a loop or a branch: put the "
                "loop outside shard_map, or inside the differentiated function"
            )
        self.function, self.has_aux, self.name = function, has_aux, name
        self.primals, self.structure = _tensors(
            tuple(primals), name, "the differentiated arguments"
        )
        # Buffers and frozen parameters go in as they are, so batch norm updates the caller's.
        self.fixed: dict[int, Tensor] = {}
        for position, leaf in enumerate(tree.tree_leaves(tuple(primals))):
            if is_fixed(leaf):
                self.fixed[position] = leaf
            elif is_state(leaf) and leaf._data.kind == "parameter":
                self.primals[position] = unrecorded(leaf)

    def __call__(self, *primals: Tensor) -> list[Tensor]:
        leaves = (self.fixed.get(position, x) for position, x in enumerate(primals))
        result, aux = self.function(*tree.build(self.structure, leaves)), None
        if self.has_aux:
            if not isinstance(result, tuple | list) or len(result) != 2:
                raise TypeError(f"{self.name}: with `has_aux` the function must return a pair")
            result, aux = result
        results, self.result_structure = _tensors(result, self.name, "the results")
        self.result_count = len(results)
        extras, self.aux = take_tensors(aux)
        return results + extras

    def results(self, values: Sequence[Any]) -> Any:
        return tree.build(self.result_structure, iter(values))

    def auxiliary(self, values: Sequence[Tensor]) -> tuple[Any, ...]:
        return (self.aux.fill(values[self.result_count :]),) if self.has_aux else ()

    def require_floats(self) -> None:
        for position, x in enumerate(self.primals):
            if not x.dtype.is_float() and position not in self.fixed:
                raise TypeError(f"{self.name} differentiates with respect to floats, not {x.dtype}")


def _finished(
    derivatives: Sequence[Tensor | None], primals: Sequence[Tensor], create_graph: bool = True
) -> list[Tensor]:
    tensors = [or_zeros(t, x) for t, x in zip(derivatives, primals, strict=True)]
    tensors = [placed_like(t, x) for t, x in zip(tensors, primals, strict=True)]
    return tensors if create_graph else [x.detach() for x in tensors]


def jvp(
    fn: Function,
    primals: Sequence[Any],
    tangents: Sequence[Any],
    *,
    has_aux: bool = False,
    create_graph: bool = True,
) -> tuple[Any, ...]:
    """Gives `fn(*primals)`, its derivative along `tangents`, and with `has_aux` the extra."""
    if not isinstance(primals, tuple | list) or not isinstance(tangents, tuple | list):
        raise TypeError("jvp takes a tuple of primals and a tuple of tangents, one per argument")
    flat = _Flat(fn, primals, has_aux, "jvp")
    directions = _matching(tuple(tangents), flat.structure, flat.primals, "jvp", "tangent")
    values, slopes = push_forward(flat, flat.primals, directions, "jvp")
    count = flat.result_count
    derivatives = _finished(slopes[:count], values[:count], create_graph)
    return flat.results(values), flat.results(derivatives), *flat.auxiliary(values)


def vjp(
    fn: Function, *primals: Any, has_aux: bool = False, create_graph: bool = True
) -> tuple[Any, ...]:
    """Gives `fn(*primals)`, its pullback and, with `has_aux`, the extra result.

    The pullback takes a cotangent of the result to a tuple with a cotangent for each primal.
    """
    flat = _Flat(fn, primals, has_aux, "vjp")
    values, transposed = linearize(flat, flat.primals, "vjp")
    count = flat.result_count
    results = [alias(x) for x in values[:count]]

    def pullback(cotangent: Any) -> Any:
        seeds = _matching(cotangent, flat.result_structure, results, "vjp", "cotangent")
        gradients = transposed([*seeds, *[None] * (len(values) - count)])
        return tree.build(flat.structure, iter(_finished(gradients, flat.primals, create_graph)))

    return flat.results(values), pullback, *flat.auxiliary(values)


def _restricted(
    fn: Function, argnums: ArgNums | None, args: Sequence[Any], kwargs: dict[str, Any], name: str
) -> tuple[Function, list[Any], Callable[[Any], Any]]:
    """`fn` as a function of the chosen arguments, those arguments, and what unpacks a lone one."""
    if argnums is None:
        argnums = 0 if len(args) == 1 else range(len(args))
    numbers = list(argnums) if isinstance(argnums, Sequence) else [argnums]
    if not all(isinstance(i, int) and -len(args) <= i < len(args) for i in numbers):
        raise ValueError(f"{name}: argnums is {argnums}, but got {len(args)} positional arguments")
    places = [i % len(args) for i in numbers]
    if len(set(places)) != len(places):
        raise ValueError(f"{name}: argnums {argnums} names an argument twice")

    def restricted(*chosen: Any) -> Any:
        given = dict(zip(places, chosen, strict=True))
        return fn(*[given.get(i, arg) for i, arg in enumerate(args)], **kwargs)

    is_lone = not isinstance(argnums, Sequence)
    return restricted, [args[i] for i in places], lambda values: values[0] if is_lone else values


def _value_and_grad(
    fun: Function, argnums: ArgNums, create_graph: bool, has_aux: bool, name: str
) -> Callable[..., tuple[Any, Any]]:
    @wraps(fun, name)
    def differentiated(*args: Any, **kwargs: Any) -> tuple[Any, Any]:
        function, primals, unpack = _restricted(fun, argnums, args, kwargs, name)
        flat = _Flat(function, primals, has_aux, name)
        flat.require_floats()
        values, pullback = linearize(flat, flat.primals, name)
        if flat.result_structure.kind is not None:
            raise TypeError(
                f"{name} needs a scalar result, not {flat.result_structure}. To return more beside "
                "it, use `has_aux=True`"
            )
        value = values[0]
        if value.ndim or not value.dtype.is_float():
            raise TypeError(f"{name} needs a scalar result that is a float, not {value.type}")
        gradients = pullback([basic.filled(value.type, 1), *[None] * (len(values) - 1)])
        finished = iter(_finished(gradients, flat.primals, create_graph))
        result = (value, *flat.auxiliary(values)) if has_aux else value
        return result, unpack(tree.build(flat.structure, finished))

    return differentiated


def value_and_grad(
    fun: Function,
    argnums: ArgNums = 0,
    create_graph: bool = True,
    realize: bool = True,
    *,
    has_aux: bool = False,
) -> Callable[..., tuple[Any, Any]]:
    """Like `grad`, but gives `(value, gradient)`, or with `has_aux` `((value, aux), gradient)`."""
    return _value_and_grad(fun, argnums, create_graph, has_aux, "value_and_grad")


def grad(
    fun: Function,
    argnums: ArgNums = 0,
    create_graph: bool = True,
    realize: bool = True,
    *,
    has_aux: bool = False,
) -> Function:
    """The gradient of a scalar function with respect to the arguments at `argnums`.

    With `has_aux`, `fun` returns `(value, aux)` and the result is `(gradient, aux)`. Without
    `create_graph`, outer derivatives see the gradient as a constant. `realize` has no effect, since
    uncompiled code computes at once.
    """
    both = _value_and_grad(fun, argnums, create_graph, has_aux, "grad")

    @wraps(fun, "grad")
    def gradient(*args: Any, **kwargs: Any) -> Any:
        value, gradients = both(*args, **kwargs)
        return (gradients, value[1]) if has_aux else gradients

    return gradient


def _basis(like: Tensor, count: Dim, offset: Dim = 0) -> Tensor:
    """`count` tensors. Starting at `offset`, each has a single 1, one element further on."""
    flat = eye(count, product(like.shape), -offset, dtype=like.dtype)
    return basic.reshape(flat, (count, *like.shape))


def _reverse_blocks(flat: _Flat) -> tuple[list[Tensor], list[list[Tensor]]]:
    values, pullback = linearize(flat, flat.primals, flat.name)

    def row(position: int, seed: Tensor) -> list[Tensor]:
        seeds = [seed if each == position else None for each in range(len(values))]
        return _finished(pullback(seeds), flat.primals)

    rows = []
    for position, y in enumerate(values[: flat.result_count]):
        count = product(y.shape)
        rows.append(map_batch(functools.partial(row, position), count, [True], [_basis(y, count)]))
    return values, rows


def _forward_blocks(flat: _Flat) -> tuple[list[Tensor], list[list[Tensor]]]:
    """One batch covers every argument, so the function runs, and draws random numbers, once."""
    values: list[Tensor] = []

    def column(*seeds: Tensor) -> list[Tensor]:
        values[:], slopes = push_forward(flat, flat.primals, seeds, flat.name)
        return _finished(slopes[: flat.result_count], values[: flat.result_count])

    edges: list[Dim] = [0]
    for x in flat.primals:
        edges.append(edges[-1] + product(x.shape))
    bases = [_basis(x, edges[-1], edges[i]) for i, x in enumerate(flat.primals)]
    rows = []
    for stacked in map_batch(column, edges[-1], [True] * len(bases), bases):
        last = stacked.ndim - 1
        row = basic.move_axis(stacked, 0, last)
        rows.append([basic.slice_axis(row, last, a, b - a) for a, b in pairwise(edges)])
    return values, rows


def _jacobian(fn: Function, argnums: ArgNums | None, has_aux: bool, name: str) -> Function:
    @wraps(fn, name)
    def jacobian(*args: Any, **kwargs: Any) -> Any:
        function, primals, unpack = _restricted(fn, argnums, args, kwargs, name)
        flat = _Flat(function, primals, has_aux, name)
        flat.require_floats()
        values, blocks = (_reverse_blocks if name == "jacrev" else _forward_blocks)(flat)
        rows = []
        for y, row in zip(values, blocks, strict=False):
            pairs = zip(row, flat.primals, strict=True)
            shaped = (basic.reshape(block, y.shape + x.shape) for block, x in pairs)
            rows.append(unpack(tree.build(flat.structure, shaped)))
        return (flat.results(rows), *flat.auxiliary(values)) if has_aux else flat.results(rows)

    return jacobian


def jacrev(fn: Function, argnums: ArgNums | None = None, has_aux: bool = False) -> Function:
    """The Jacobian, by rows. Each block has a result's axes and then an argument's.

    Without `argnums` it is taken with respect to every positional argument.
    """
    return _jacobian(fn, argnums, has_aux, "jacrev")


def jacfwd(fn: Function, argnums: ArgNums | None = None, has_aux: bool = False) -> Function:
    """The same as `jacrev`, by columns, which is cheaper when the results outnumber the inputs."""
    return _jacobian(fn, argnums, has_aux, "jacfwd")


def hessian(fn: Function, argnums: ArgNums = 0) -> Function:
    return jacfwd(jacrev(fn, argnums), argnums)
