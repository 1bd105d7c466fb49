"""RNN, GRU and LSTM, each as one loop of the plan for each direction."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import fervor as fv
from fervor._src import basic
from fervor._src.basic import widened
from fervor._src.onnx.operators.activations import ACTIVATIONS, Activation
from fervor._src.onnx.registry import Call, operator
from fervor._src.tensor import Tensor

_FUNCTIONS: dict[str, tuple[Activation, dict[str, float]]] = {
    name.lower(): entry for name, entry in ACTIVATIONS.items()
} | {
    "relu": (fv.relu, {}),
    "tanh": (fv.tanh, {}),
    "sigmoid": (fv.sigmoid, {}),
    "softplus": (fv.softplus, {}),
    "affine": (lambda x, alpha, beta: alpha * x + beta, {"alpha": 1.0, "beta": 0.0}),
    "scaledtanh": (lambda x, alpha, beta: alpha * fv.tanh(beta * x), {"alpha": 1.0, "beta": 1.0}),
}
_DIRECTIONS = {"forward": [False], "reverse": [True], "bidirectional": [False, True]}


class _Cell(NamedTuple):
    """One direction of a layer."""

    call: Call
    weights: Tensor
    """Those of the state, as `[hidden, gates * hidden]`."""
    bias: Tensor
    peepholes: Tensor | None
    functions: list[Activation]

    def gate(self, function: int, x: Tensor) -> Tensor:
        limit = self.call.get("clip", None)
        return self.functions[function](x if limit is None else x.clip(-limit, limit))

    def plain(self, given: Tensor, h: Tensor) -> list[Tensor]:
        return [self.gate(0, given + h @ self.weights + self.bias)]

    def gated(self, given: Tensor, h: Tensor) -> list[Tensor]:
        cut = 2 * h.shape[1]
        if self.call.get("linear_before_reset", 0):
            own = h @ self.weights + self.bias
            update, reset = fv.split(self.gate(0, given[:, :cut] + own[:, :cut]), 2, 1)
            kept = reset * own[:, cut:]
        else:
            own = h @ self.weights[:, :cut] + self.bias[:cut]
            update, reset = fv.split(self.gate(0, given[:, :cut] + own), 2, 1)
            kept = (reset * h) @ self.weights[:, cut:] + self.bias[cut:]
        return [(1 - update) * self.gate(1, given[:, cut:] + kept) + update * h]

    def with_memory(self, given: Tensor, h: Tensor, c: Tensor) -> list[Tensor]:
        def peeking(x: Tensor, index: int, cell: Tensor) -> Tensor:
            if self.peepholes is not None:
                x = x + fv.split(self.peepholes, 3)[index] * cell
            return self.gate(0, x)

        i, o, f, new = fv.split(given + h @ self.weights + self.bias, 4, 1)
        i = peeking(i, 0, c)
        f = 1 - i if self.call.get("input_forget", 0) else peeking(f, 2, c)
        c = f * c + i * self.gate(1, new)
        return [peeking(o, 1, c) * self.functions[2](c), c]


_KINDS: dict[str, tuple[Callable[..., list[Tensor]], int, list[str]]] = {
    "RNN": (_Cell.plain, 1, ["Tanh"]),
    "GRU": (_Cell.gated, 3, ["Sigmoid", "Tanh"]),
    "LSTM": (_Cell.with_memory, 4, ["Sigmoid", "Tanh", "Tanh"]),
}
"""The step, the number of gates, and the default activations."""


def _activations(call: Call, defaults: list[str]) -> list[Activation]:
    """Those that take an alpha or a beta use up the lists of them in turn."""
    settings = {key: iter(call.get(f"activation_{key}", [])) for key in ("alpha", "beta")}
    functions: list[Activation] = []
    for name in call.get("activations", defaults):
        if name.lower() not in _FUNCTIONS:
            raise NotImplementedError(f"the activation {name!r} is not supported")
        function, takes = _FUNCTIONS[name.lower()]
        chosen = {key: next(settings[key], default) for key, default in takes.items()}
        functions.append(functools.partial(function, **chosen))
    return functions


def _run(
    step: Callable[..., list[Tensor]],
    given: Tensor,
    first: list[Tensor],
    lengths: Tensor | None,
    is_reversed: bool,
) -> tuple[list[Tensor], Tensor]:
    """Past the end of its sequence, an example keeps its state and gives zeros."""

    def advance(state: list[Tensor], inputs: Any) -> tuple[list[Tensor], Tensor]:
        new = step(inputs[1], *state)
        if lengths is None:
            return new, new[0]
        goes_on = (inputs[0] < lengths)[:, None]
        kept = [fv.where(goes_on, a, b) for a, b in zip(new, state, strict=True)]
        return kept, fv.where(goes_on, new[0], 0)

    last, outputs = fv.scan(
        advance, first, (basic.iota(given.shape[0]), given), reverse=is_reversed
    )
    if lengths is not None:
        last = [fv.where((lengths > 0)[:, None], x, 0) for x in last]
    return last, outputs


@operator(*_KINDS, since=7)
def recurrent(call: Call, x: Tensor, w: Tensor, r: Tensor, *rest: Any) -> tuple[Tensor, ...]:
    step, gates, defaults = _KINDS[call.node.op]
    bias, lengths, *starts, peepholes = rest + (None,) * (5 - len(rest))
    directions = call.choice("direction", _DIRECTIONS, "forward")
    batch_axis = call.choice("layout", {0: 1, 1: 0}, 0)
    functions = _activations(call, defaults * len(directions))
    if r.shape[:2] != (len(directions), gates * r.shape[2]):
        raise ValueError(f"the weights of the state cannot have the shape {r.shape}")
    inputs = basic.move_axis(widened(x), batch_axis, 1)
    zeros = fv.zeros((inputs.shape[1], r.shape[2]), dtype=inputs.dtype)
    bias = fv.zeros((len(directions), 2 * r.shape[1]), dtype=x.dtype) if bias is None else bias
    lasts, outputs = [], []
    for index, is_reversed in enumerate(directions):
        input_bias, own_bias = fv.split(widened(bias[index]), 2)
        own = widened(r[index]).T, own_bias, None if peepholes is None else peepholes[index]
        cell = _Cell(call, *own, functions[index * len(defaults) :])
        first = [
            zeros if start is None else widened(basic.move_axis(start, batch_axis, 1)[index])
            for start in starts[: 2 if call.node.op == "LSTM" else 1]
        ]
        given = inputs @ widened(w[index]).T + input_bias
        last, each = _run(functools.partial(step, cell), given, first, lengths, is_reversed)
        lasts.append(last)
        outputs.append(each)
    y = basic.move_axis(fv.stack(outputs, 1), 2, 2 * batch_axis)
    states = [fv.stack(parts, 1 - batch_axis) for parts in zip(*lasts, strict=True)]
    return tuple(result.cast(x.dtype) for result in (y, *states))
