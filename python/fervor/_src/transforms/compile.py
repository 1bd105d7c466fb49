"""`compile`."""

from __future__ import annotations

import functools
import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any, overload

from fervor._core import Buffer, make_tensors
from fervor._src import primitives as p
from fervor._src import tree
from fervor._src.autograd.cells import STATE
from fervor._src.backend import rmo
from fervor._src.backend.placement import runner
from fervor._src.convert import as_tensor, is_array
from fervor._src.core import bind_all, buffer_of
from fervor._src.devices import default
from fervor._src.errors import TracedValueError
from fervor._src.models.saved import save_function
from fervor._src.ops.random import reserve_keys
from fervor._src.shapes import TensorType, check_size
from fervor._src.sizes import Size
from fervor._src.staging import Graph
from fervor._src.state import state
from fervor._src.tensor import Tensor
from fervor._src.transforms.arguments import Template, wraps
from fervor._src.transforms.calls import structure_of
from fervor._src.transforms.explain import Explanation
from fervor._src.transforms.footprint_tracing import keep_state
from fervor._src.transforms.tracing import (
    Call,
    DynamicDims,
    Traced,
    check_dynamic_dims,
    static_key,
    trace_call,
)

_MAX_SHORTCUTS = 1024
_new = object.__new__


@dataclass(frozen=True)
class CompilationStats:
    hits: int
    misses: int
    fallbacks: int
    cache_size: int
    total_compile_time_ms: float
    total_cached_exec_time_ms: float

    @property
    def hit_rate(self) -> float:
        """The percentage of calls that reused a plan."""
        return 100 * self.hits / max(self.hits + self.misses + self.fallbacks, 1)


class _Entry:
    """A compiled trace. It keeps no graph, only what a run needs."""

    def __init__(self, key: Hashable, traced: Traced, fuse: bool) -> None:
        self.key, self.scope, self.results = key, traced.scope, traced.results
        self.types = [variable.type for variable in traced.graph.outputs]
        self.run = runner(traced.graph, fuse) if self.types else _run_nothing
        self.draws = traced.draws.count
        self.first_key = traced.draws.first_key._data
        self.captured: list[Buffer] = [x._data for x in traced.captured]
        if (place := str(traced.graph.device())) != "cpu":
            self.captured = [x if x is self.first_key else x.to(place) for x in self.captured]
        self.footprint = traced.footprint
        self.last_used = 0.0

    def admits(self, call: Call) -> bool:
        if not self.scope.admits(list(call.sizes.values())):
            return False
        return self.footprint is None or self.footprint.admit(call.leaves) is not None

    def hidden_inputs(self) -> list[Buffer]:
        key = reserve_keys(self.draws)
        return [key if buffer is self.first_key else buffer for buffer in self.captured]


def _run_nothing(inputs: list[Buffer], sizes: tuple[int, ...]) -> Sequence[Buffer]:
    return []


class _Shortcut:
    """An entry with its sizes worked out, for arguments of exactly known types."""

    __slots__ = ("entry", "pull", "results", "types")

    def __init__(self, entry: _Entry, sizes: Sequence[int]) -> None:
        def value(leaf: Any) -> Any:
            is_own = isinstance(leaf, Size) and leaf.scope is entry.scope
            return entry.scope.evaluate(leaf.terms, sizes) if is_own else leaf

        self.entry = entry
        self.types = [
            TensorType(t.dtype, tuple(map(value, t.shape)), t.device) for t in entry.types
        ]
        for type in self.types:
            check_size(type)
        structure, others = entry.results.structure, entry.results.others
        is_one_tensor = structure.kind is None and not others
        template = Template(structure, {i: value(leaf) for i, leaf in others.items()})
        self.results = None if is_one_tensor else template
        pull_for = entry.footprint and entry.footprint.pull_for
        self.pull = pull_for(sizes) if pull_for else None


def _describe(
    args: Sequence[Any], kwargs: dict[str, Any]
) -> tuple[list[Any], list[Buffer], list[Tensor]]:
    """The key of a shortcut, the buffers and the tensors, for arguments of any kind."""
    # A list, so that no call without keywords has the structure of one with them.
    leaves, structure = tree.tree_flatten((args, kwargs) if kwargs else [*args])
    key: list[Any] = [state.default_float, default.name, structure]
    buffers, tensors = [], []
    for leaf in leaves:
        if type(leaf) is not Tensor:
            if not is_array(leaf):
                key.append(static_key(leaf))
                continue
            leaf = as_tensor(leaf)
        tensors.append(leaf)
        if leaf._trace is not None:
            key.append(leaf._trace)
            if leaf._trace is STATE:
                leaf = leaf._data.slots["value"]
        buffer = leaf._data if leaf._trace is None else buffer_of(leaf, "a compiled function")
        buffers.append(buffer)
        key.append(buffer.signature)
    return key, buffers, tensors


class CompiledFunction:
    """A function that is traced once for each kind of arguments, and then runs as one plan."""

    def __init__(
        self,
        fn: Callable[..., Any],
        *,
        fullgraph: bool = False,
        max_cache_size: int = 64,
        dynamic_dims: DynamicDims | None = None,
        fuse: bool = True,
        donate_argnums: int | Sequence[int] = (),
    ) -> None:
        wraps(fn, "compile")(self)
        if not isinstance(max_cache_size, int) or max_cache_size < 1:
            raise ValueError(f"max_cache_size must be at least 1, not {max_cache_size!r}")
        self._function, self._fullgraph, self._fuse = fn, fullgraph, fuse
        self._capacity = max_cache_size
        self._dims = check_dynamic_dims({} if dynamic_dims is None else dynamic_dims)
        self._donate = donate_argnums if isinstance(donate_argnums, Sequence) else [donate_argnums]
        if not all(isinstance(number, int) for number in self._donate):
            raise TypeError(f"donate_argnums takes positions of arguments, not {donate_argnums!r}")
        self._lock = threading.RLock()
        self.clear_cache()

    def clear_cache(self) -> None:
        """Forgets the traces and the statistics. Plans stay in the disk cache."""
        with self._lock:
            self._entries: list[_Entry] = []
            self._shortcuts: dict[Hashable, _Shortcut] = {}
            self._uncompilable: set[Hashable] = set()
            self._nested: OrderedDict[Hashable, Graph] = OrderedDict()
            self._hits = self._misses = self._fallbacks = 0
            self._compile_seconds = self._run_seconds = 0.0

    @property
    def stats(self) -> CompilationStats:
        return CompilationStats(
            self._hits,
            self._misses,
            self._fallbacks,
            len(self._entries) + len(self._nested),
            1000 * self._compile_seconds,
            1000 * self._run_seconds,
        )

    def explain(self, /, *args: Any, **kwargs: Any) -> Explanation:
        """Compiles for these arguments without running, and tells what became of the function."""
        traced = trace_call(self._function, Call(args, kwargs, self._dims), locations=True)
        return Explanation(rmo.write(traced.graph), self._fuse, traced.scope.names)

    def save(self, path: str | os.PathLike[str], /, *args: Any, **kwargs: Any) -> None:
        """Writes a file that `fervor.load` and C programs run, for arguments like these."""
        save_function(path, self._function, args, kwargs, self._dims, self._fuse)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else _CompiledMethod(self, instance)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        # This is the whole cost of a call on small tensors, so it is written out flat.
        if state.depth:
            return self._call_nested(args, kwargs)
        key: list[Any] = [state.default_float, default.name]
        buffers = []
        for x in args:
            if type(x) is not Tensor or x._trace is not None:
                break
            buffers.append(x._data)
            key.append(x._data.signature)
        leaves: Sequence[Tensor] = args
        if kwargs or len(buffers) != len(args):
            key, buffers, leaves = _describe(args, kwargs)
        try:
            shortcut = self._shortcuts.get(tuple(key))
        except TypeError as error:
            raise TypeError(
                f"a compiled function's arguments must be tensors, pytrees or hashable: {error}"
            ) from None
        if shortcut is None or shortcut.entry.footprint is not None:
            return self._call_slowly(shortcut, tuple(key), buffers, leaves, args, kwargs)
        self._hits += 1
        return self._run(shortcut, buffers)

    def _call_slowly(
        self,
        shortcut: _Shortcut | None,
        key: Hashable,
        buffers: list[Buffer],
        leaves: Sequence[Tensor],
        args: Sequence[Any],
        kwargs: dict[str, Any],
    ) -> Any:
        """For a first call, and for a function that uses state."""
        footprint = shortcut.entry.footprint if shortcut else None
        holders = footprint.admit(leaves) if footprint else None
        if shortcut is not None and holders is not None:
            self._hits += 1
        else:
            shortcut = self._prepare(key, Call(args, kwargs, self._dims, self._donate))
            if shortcut is None:
                return self._fall_back(args, kwargs)
            if (footprint := shortcut.entry.footprint) is None:
                return self._run(shortcut, buffers)
            if (holders := footprint.admit(leaves)) is None:
                # Tracing changed a list or a dict that a module holds, which no plan can repeat.
                raise RuntimeError(
                    "a compiled function changed a list or a dict that a module holds: assign a "
                    "new one to the attribute instead"
                )
        entry = shortcut.entry
        assert footprint is not None and shortcut.results is not None
        buffers += entry.hidden_inputs() if entry.draws else entry.captured
        entry.last_used = started = perf_counter()
        layout = shortcut.types, shortcut.results, shortcut.pull
        result = footprint.call(entry.run, buffers, holders, leaves, (args, kwargs), *layout)
        self._run_seconds += perf_counter() - started
        return result

    def _run(self, shortcut: _Shortcut, buffers: list[Buffer]) -> Any:
        entry = shortcut.entry
        buffers += entry.hidden_inputs() if entry.draws else entry.captured
        entry.last_used = started = perf_counter()
        outputs = entry.run(buffers, ())
        self._run_seconds += perf_counter() - started
        if shortcut.results is None:
            y = _new(Tensor)
            y._type, y._trace, y._data = shortcut.types[0], None, outputs[0]
            return y
        return shortcut.results.fill(make_tensors(Tensor, shortcut.types, outputs))

    def _prepare(self, shortcut_key: Hashable, call: Call) -> _Shortcut | None:
        """Finds or compiles the entry for a call. None means that it must run uncompiled."""
        key, sizes = call.key(), list(call.sizes.values())
        with self._lock:
            if (key, state.records) in self._uncompilable:
                return None
            entry = next((e for e in self._entries if e.key == key and e.admits(call)), None)
            if entry is not None:
                self._hits += 1
            elif (entry := self._compile(key, call)) is None:
                return None
            if len(self._shortcuts) >= _MAX_SHORTCUTS:
                self._shortcuts = {}
            shortcut = self._shortcuts[shortcut_key] = _Shortcut(entry, sizes)
            return shortcut

    def _compile(self, key: Hashable, call: Call) -> _Entry | None:
        started = perf_counter()
        try:
            traced = trace_call(self._function, call)
        except TracedValueError:
            if self._fullgraph:
                raise
            if len(self._uncompilable) >= self._capacity:
                self._uncompilable.pop()
            self._uncompilable.add((key, state.records))
            return None
        entry = _Entry(key, traced, self._fuse)
        if len(self._entries) >= self._capacity:
            oldest = min(self._entries, key=lambda each: each.last_used)
            self._entries.remove(oldest)
            self._shortcuts = {k: s for k, s in self._shortcuts.items() if s.entry is not oldest}
        self._entries.append(entry)
        self._misses += 1
        self._compile_seconds += perf_counter() - started
        return entry

    def _fall_back(self, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        self._fallbacks += 1
        return self._call_uncompiled(args, kwargs)

    def _call_uncompiled(self, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """Arrays become tensors on the way in and out, as they would around a plan."""
        tensors, template = keep_state((args, kwargs))
        args, kwargs = template.fill(tensors)
        tensors, template = keep_state(self._function(*args, **kwargs))
        return template.fill(tensors)

    def _call_nested(self, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """Under a transform, each call is traced: the function may close over traced tensors."""
        if state.staging is not None or state.axes:
            return self._call_uncompiled(args, kwargs)
        call = Call(args, kwargs, {}, is_nested=True)
        try:
            traced = trace_call(self._function, call, is_nested=True)
        except TracedValueError:
            if self._fullgraph:
                raise
            return self._fall_back(args, kwargs)
        key = structure_of(traced.graph)
        with self._lock:
            graph = self._nested.setdefault(key, traced.graph)
            graph.derived["fuse"] = self._fuse
            self._nested.move_to_end(key)
            if len(self._nested) > self._capacity:
                self._nested.popitem(last=False)
            self._hits += graph is not traced.graph
            self._misses += graph is traced.graph
        operands = call.tensors + traced.captured
        return traced.results.fill(bind_all(p.call, operands, {"body": graph}))


class _CompiledMethod:
    def __init__(self, function: CompiledFunction, instance: object) -> None:
        self._function, self._instance = function, instance

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._function(self._instance, *args, **kwargs)

    def explain(self, /, *args: Any, **kwargs: Any) -> Explanation:
        return self._function.explain(self._instance, *args, **kwargs)

    def save(self, path: str | os.PathLike[str], /, *args: Any, **kwargs: Any) -> None:
        """The instance is no input: what it holds becomes the weights."""
        whole = self._function
        dims = {k - 1 if isinstance(k, int) and k > 0 else k: v for k, v in whole._dims.items()}
        method = functools.partial(whole._function, self._instance)
        save_function(path, method, args, kwargs, dims, whole._fuse)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_function"), name)


@overload
def compile(
    fn: Callable[..., Any],
    *,
    fullgraph: bool = False,
    max_cache_size: int = 64,
    dynamic_dims: DynamicDims | None = None,
    fuse: bool = True,
    donate_argnums: int | Sequence[int] = (),
) -> CompiledFunction: ...
@overload
def compile(
    fn: None = None,
    *,
    fullgraph: bool = False,
    max_cache_size: int = 64,
    dynamic_dims: DynamicDims | None = None,
    fuse: bool = True,
    donate_argnums: int | Sequence[int] = (),
) -> Callable[[Callable[..., Any]], CompiledFunction]: ...
def compile(fn: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compiles `fn` into fused kernels, once for each set of dtypes, shapes and static arguments.

    A function that needs the value of a tensor runs uncompiled, or with `fullgraph` raises.
    `dynamic_dims`, as in `{0: {0: "batch"}}`, names the axes of arguments whose sizes may vary
    without another compilation. `fuse=False` gives each operation its own kernel. The tensors of
    the arguments at `donate_argnums` give their memory to the results, and cannot be used again.
    """
    if fn is None:
        return functools.partial(CompiledFunction, **options)
    return CompiledFunction(fn, **options)
