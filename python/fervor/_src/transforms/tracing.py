"""From a call of a Python function to a graph, and the key under which the graph can be reused."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from fervor._src import tensor, tree
from fervor._src.convert import is_array
from fervor._src.devices import default
from fervor._src.ops.random import Draws
from fervor._src.shapes import TensorType, as_axis
from fervor._src.sharding.propagation import layout_of
from fervor._src.sizes import Dim, Scope
from fervor._src.staging import Graph, stage
from fervor._src.state import state
from fervor._src.symbolic_float import SymbolicFloat
from fervor._src.transforms.arguments import Template, take_tensors
from fervor._src.transforms.footprint import Footprint
from fervor._src.transforms.footprint_tracing import StateTracer, keep_state

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

DynamicDims: TypeAlias = Mapping[int | str, Mapping[int, str]]


def static_key(leaf: Any) -> Hashable:
    """Tells apart what `==` does not: 1, 1.0 and True; and the two zeros. NaN equals itself."""
    key: tuple[Any, ...] = type(leaf), leaf.hex() if type(leaf) is float else leaf
    return key


def check_dynamic_dims(dims: Any) -> DynamicDims:
    def is_valid(argument: Any, axes: Any) -> bool:
        return (
            isinstance(argument, int | str)
            and isinstance(axes, Mapping)
            and all(isinstance(axis, int) and isinstance(name, str) for axis, name in axes.items())
        )

    if not isinstance(dims, Mapping) or not all(is_valid(*item) for item in dims.items()):
        raise TypeError(f'dynamic_dims has the form {{0: {{0: "batch"}}}}, but got {dims!r}')
    return {argument: dict(axes) for argument, axes in dims.items()}


def _donated_positions(args: Sequence[Any], donate: Sequence[int]) -> list[int]:
    for number in donate:
        if number not in range(-len(args), len(args)):
            raise ValueError(
                f"donate_argnums names argument {number}, but got {len(args)} positional arguments"
            )
    owners = [i for i, arg in enumerate(args) for leaf in tree.tree_leaves(arg) if is_array(leaf)]
    return [at for at, i in enumerate(owners) if i in donate or i - len(args) in donate]


class Call:
    """The arguments of a call, with a name in the place of each dynamic size."""

    def __init__(
        self,
        args: Sequence[Any],
        kwargs: dict[str, Any],
        dims: DynamicDims,
        donate: Sequence[int] = (),
        *,
        is_nested: bool = False,
    ) -> None:
        self.tensors, self.template = (keep_state if is_nested else take_tensors)((args, kwargs))
        self.leaves = [leaf for leaf in tree.tree_leaves((args, kwargs)) if is_array(leaf)]
        """The tensors and arrays as they were passed."""
        self.donated = _donated_positions(args, donate) if donate else []
        self.sizes: dict[str, int] = {}
        self.shapes: list[tuple[int | str, ...]] = [x.shape for x in self.tensors]
        for argument in dims:
            if argument not in kwargs and argument not in range(-len(args), len(args)):
                raise ValueError(f"dynamic_dims names argument {argument!r}, which was not passed")
        if dims:
            arguments = [dims.get(i, dims.get(i - len(args), {})) for i in range(len(args))]
            arguments += [dims.get(name, {}) for name in sorted(kwargs)]
            values = [*args, *(kwargs[name] for name in sorted(kwargs))]
            pairs = zip(arguments, values, strict=True)
            named = [axes for axes, v in pairs for leaf in tree.tree_leaves(v) if is_array(leaf)]
            self.shapes = [
                self._named(x, axes) for x, axes in zip(self.tensors, named, strict=True)
            ]

    def _named(self, x: Tensor, axes: Mapping[int, str]) -> tuple[int | str, ...]:
        shape: list[int | str] = list(x.shape)
        for axis, name in axes.items():
            axis = as_axis(axis, x.ndim)
            if self.sizes.setdefault(name, x.shape[axis]) != x.shape[axis]:
                raise ValueError(
                    f"the dynamic size {name!r} is {self.sizes[name]} in one place, but "
                    f"{x.shape[axis]} in the shape {x.shape}"
                )
            shape[axis] = name
        return tuple(shape)

    def key(self) -> Hashable:
        statics = tuple((i, static_key(leaf)) for i, leaf in self.template.others.items())
        kinds = default.name, *[(x.dtype, x.device) for x in self.tensors]
        traces = tuple(getattr(leaf, "_trace", None) for leaf in self.leaves)
        shapes = tuple(zip(self.shapes, map(layout_of, self.tensors), strict=True))
        return state.default_float, self.template.structure, statics, kinds, shapes, traces


@dataclass
class Traced:
    graph: Graph
    captured: list[Tensor]
    results: Template
    scope: Scope
    draws: Draws
    footprint: Footprint | None
    """With one, `results` is a list, of the result and of values for the state."""


def trace_call(
    function: Callable[..., Any], call: Call, *, is_nested: bool = False, locations: bool = False
) -> Traced:
    """A nested trace serves one call, so it may capture traced tensors and its random keys."""
    scope, draws = Scope(), Draws()
    symbols: dict[int | str, Dim] = {name: scope.symbol(n, name) for name, n in call.sizes.items()}
    types = [
        TensorType(x.dtype, tuple(symbols[n] if isinstance(n, str) else n for n in shape), x.device)
        for x, shape in zip(call.tensors, call.shapes, strict=True)
    ]
    templates = []
    tracer = None if is_nested else StateTracer(call)

    layouts = []

    def flat(*tensors: Tensor) -> list[Tensor]:
        assert state.staging is not None
        for x, given in zip(tensors, call.tensors, strict=True):
            state.staging.layouts[x._data] = layout_of(given)
        layouts.append(state.staging.layouts)
        if tracer is None:
            args, kwargs = call.template.fill(tensors)
            results, template = take_tensors(function(*args, **kwargs))
        else:
            results, template = tracer.run(function, tensors)
        for position, leaf in template.others.items():
            _check_static_result(leaf)
            template.others[position] = leaf.pin() if isinstance(leaf, SymbolicFloat) else leaf
        templates.append(template)
        return results

    outer = state.draws
    state.draws = outer if is_nested else draws
    try:
        graph, captured = stage(flat, types, "compile", symbolic=bool(symbols), locations=locations)
    except (ValueError, IndexError) as error:
        if symbols and type(error) in (ValueError, IndexError):
            known = ", ".join(f"{name} = {size}" for name, size in call.sizes.items())
            error.args = (f"{error} (with {known})",)
        raise
    finally:
        state.draws, scope.is_open = outer, False
    graph.derived["is_sharded"] = any(layouts[0].values()) or any(map(layout_of, captured))
    template, footprint = templates[0], tracer.footprint(graph, scope) if tracer else None
    if tracer is not None and footprint is None:
        template = Template(template.structure.children[0], template.others)
    return Traced(graph, captured, template, scope, draws, footprint)


def _check_static_result(leaf: Any) -> None:
    """A result that is not a tensor is returned again by each later call."""
    for value in getattr(leaf, "__dict__", {}).values():
        if isinstance(value, tensor.Tensor) and value._trace is state.staging:
            raise TypeError(
                f"a compiled function returned a {type(leaf).__name__} that holds tensors: "
                "make it a pytree with `register_pytree_node`"
            )


def trace(fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Graph:
    """The primitives that `fn` performs on these arguments. Print it to see them."""
    return trace_call(fn, Call(args, kwargs, {})).graph
