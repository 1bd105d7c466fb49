"""Optimisers as pure functions, of one tensor or of pytrees."""

from __future__ import annotations

import math
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from fervor._src import tree
from fervor._src.autograd.cells import is_fixed, is_state, new_state, role_of
from fervor._src.autograd.record import unrecorded
from fervor._src.convert import TensorLike, as_tensor, as_type, is_array
from fervor._src.dtypes import DType, working_type
from fervor._src.ops.creation import constant, zeros
from fervor._src.tensor import Tensor
from fervor._src.transforms.compile import compile
from fervor.nn._module import Module, is_module

Schedule: TypeAlias = Callable[[Tensor], TensorLike]
Rate: TypeAlias = "float | Tensor | Schedule"
Rule: TypeAlias = Callable[..., Sequence[Tensor]]
"""`rule(param, grad, moments, step, lr, **settings)` gives the new parameter and moments."""


def check_settings(**settings: Any) -> None:
    for name, value in settings.items():
        if isinstance(value, int | float):
            if name.startswith("beta") and not 0 <= value < 1:
                raise ValueError(f"{name} must be at least 0 and less than 1, not {value}")
            if not 0 <= value < math.inf:
                raise ValueError(f"{name} must be finite and not negative, but is {value}")


def _is_on(setting: Any) -> bool:
    return isinstance(setting, Tensor) or bool(setting)


def _correction(beta: float, step: Tensor) -> Tensor | float:
    """`1 - beta ** step`, without the cancellation."""
    return -(step * math.log(beta)).expm1() if beta else 1.0


def adam_rule(
    param: Tensor,
    grad: Tensor,
    moments: Sequence[Tensor],
    step: TensorLike,
    lr: TensorLike,
    *,
    beta1: float,
    beta2: float,
    eps: float,
    weight_decay: float,
    is_decoupled: bool = True,
    bias_correction: bool = True,
) -> tuple[Tensor, Tensor, Tensor]:
    wide = working_type(param.dtype)
    x, g, rate, count = (as_type(each, wide) for each in (param, grad, lr, step))
    if _is_on(weight_decay) and not is_decoupled:
        g = g + weight_decay * x
    m = beta1 * moments[0] + (1 - beta1) * g
    v = beta2 * moments[1] + (1 - beta2) * (g * g)
    if _is_on(weight_decay) and is_decoupled:
        x = x * (1 - rate * weight_decay)
    if not bias_correction:
        return (x - rate * m / (v.sqrt() + eps)).cast(param.dtype), m, v
    size, scale = rate / _correction(beta1, count), 1 / _correction(beta2, count)
    return (x - size * m / ((v * scale).sqrt() + eps)).cast(param.dtype), m, v


def sgd_rule(
    param: Tensor,
    grad: Tensor,
    moments: Sequence[Tensor],
    step: TensorLike,
    lr: TensorLike,
    *,
    momentum: float,
    weight_decay: float,
    nesterov: bool,
) -> tuple[Tensor, ...]:
    wide = working_type(param.dtype)
    x, g, rate = (as_type(each, wide) for each in (param, grad, lr))
    if _is_on(weight_decay):
        g = g + weight_decay * x
    velocities = [momentum * each + g for each in moments]
    if velocities:
        g = g + momentum * velocities[0] if nesterov else velocities[0]
    return (x - rate * g).cast(param.dtype), *velocities


def zero_moment(x: Tensor) -> Tensor:
    return zeros(x.shape, dtype=working_type(x.dtype), device=x.device)


def adamw_step(
    param: Tensor,
    grad: Tensor,
    m: Tensor,
    v: Tensor,
    step: TensorLike,
    *,
    lr: TensorLike,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
    weight_decay: float = 0.0,
    bias_correction: bool = True,
) -> tuple[Tensor, Tensor, Tensor]:
    """The new parameter, `m` and `v`. `step` counts from 1."""
    settings: dict[str, Any] = {"beta1": beta1, "beta2": beta2, "eps": eps}
    settings |= {"weight_decay": weight_decay, "bias_correction": bias_correction}
    check_settings(lr=lr, **settings)
    return adam_rule(_plain(param), _plain(grad), (m, v), step, lr, **settings)


def sgd_step(
    param: Tensor,
    grad: Tensor,
    momentum_buffer: Tensor | None = None,
    *,
    lr: TensorLike,
    weight_decay: float = 0.0,
    momentum: float = 0.0,
    nesterov: bool = False,
) -> tuple[Tensor, Tensor | None]:
    """The new parameter, and with `momentum` the new buffer."""
    settings: dict[str, Any] = {"momentum": momentum, "weight_decay": weight_decay}
    check_settings(lr=lr, **settings)
    x = _plain(param)
    moments = [zero_moment(x) if momentum_buffer is None else momentum_buffer] if momentum else []
    new, *velocities = sgd_rule(x, _plain(grad), moments, 0, lr, nesterov=nesterov, **settings)
    return new, velocities[0] if velocities else None


def _plain(x: TensorLike) -> Tensor:
    return unrecorded(as_tensor(x))


def _is_trained(leaf: Any) -> bool:
    return is_array(leaf) and as_tensor(leaf).dtype.is_float() and not is_fixed(leaf)


def _zero_moments(params: Any) -> Any:
    """A module's are a dict by name, so that they do not depend on its mode or its settings."""

    def moment(node: Any) -> Any:
        if isinstance(node, Module):
            named = node._named_tensors()
            order = {id(leaf): place for place, leaf in enumerate(tree.tree_leaves(node))}
            pairs = sorted(named.items(), key=lambda pair: order[id(pair[1])])
            return OrderedDict((name, moment(x)) for name, x in pairs)
        return zero_moment(as_tensor(node)) if _is_trained(node) else None

    return tree.tree_map(moment, params, is_leaf=is_module)


def gradient_leaves(params: Any, grads: Any) -> list[Any]:
    """For each leaf of `params`, its gradient or None."""
    nodes, structure = tree.tree_flatten(params, is_module)
    parts = tree.subtrees(structure, grads, "the parameters and the gradients differ in structure")
    found = []
    for node, part in zip(nodes, parts, strict=True):
        if not is_module(node):
            found.append(part)
            continue
        count = len(tree.tree_leaves(node))
        leaves = [None] * count if part is None else tree.tree_leaves(part, lambda x: x is None)
        if len(leaves) != count:
            name = type(node).__name__
            raise ValueError(f"the {name} has {count} tensors, but got {len(leaves)} gradients")
        found += leaves
    return found


def check_fit(x: Tensor, other: Tensor, role: str) -> None:
    if x.shape != other.shape:
        raise ValueError(f"a parameter has the shape {x.shape}, but its {role} {other.shape}")


@compile
def _apply(
    rule: Rule, rows: list[list[Tensor]], step: Tensor, lr: Tensor, settings: dict[str, Any]
) -> tuple[list[Sequence[Tensor]], Tensor]:
    """One plan for the whole update. Each row is a parameter, its gradient and its moments."""
    for x, grad, *moments in rows:
        check_fit(x, grad, "gradient")
        for moment in moments:
            check_fit(x, moment, "optimiser state")
    return [rule(x, g, moments, step + 1, lr, **settings) for x, g, *moments in rows], step + 1


def _update(
    rule: Rule,
    params: Any,
    grads: Any,
    state: dict[str, Any],
    names: Sequence[str],
    lr: Rate,
    **settings: Any,
) -> tuple[Any, dict[str, Any]]:
    check_settings(lr=lr, **settings)
    if not isinstance(state, dict) or not state.keys() >= {"step", *names}:
        raise TypeError(f"the optimiser's state is a dict with the keys {[*names, 'step']}")
    leaves, structure = tree.tree_flatten(params)
    gradients = gradient_leaves(params, grads)
    flat = [tree.tree_flatten(state[name], lambda x: x is None) for name in names]
    columns = [[x for x in moments if x is not None] for moments, _ in flat]
    trained = [place for place, leaf in enumerate(leaves) if _is_trained(leaf)]
    for column in columns:
        if len(column) != len(trained):
            raise ValueError(
                f"this state is for {len(column)} tensors, but {len(trained)} are trained"
            )
    active = [(slot, place) for slot, place in enumerate(trained) if gradients[place] is not None]
    rows = [
        [_plain(leaves[place]), _plain(gradients[place]), *[column[slot] for column in columns]]
        for slot, place in active
    ]
    step = as_type(state["step"], DType.int64)
    rate = as_type(lr(step) if callable(lr) else lr, DType.float64)
    results, step = _apply(rule, rows, step, rate, settings)

    for (slot, place), (new, *moments) in zip(active, results, strict=True):
        old = leaves[place]
        leaves[place] = new_state(new, role_of(old)) if is_state(old) else new
        for column, moment in zip(columns, moments, strict=True):
            column[slot] = moment
    state = {**state, "step": step}
    for name, (olds, layout), column in zip(names, flat, columns, strict=True):
        rest = iter(column)
        state[name] = tree.build(layout, (x if x is None else next(rest) for x in olds))
    return tree.build(structure, iter(leaves)), state


def adamw_init(params: Any) -> dict[str, Any]:
    """The state before the first `adamw_update` or `adam_update`."""
    return {"m": _zero_moments(params), "v": _zero_moments(params), "step": constant(0)}


adam_init = adamw_init


def adamw_update(
    params: Any,
    grads: Any,
    state: dict[str, Any],
    *,
    lr: Rate,
    weight_decay: float = 0.0,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
    bias_correction: bool = True,
    realize: bool | None = None,
) -> tuple[Any, dict[str, Any]]:
    """The new parameters and state. `lr` may be a schedule. `realize` has no effect."""
    settings: dict[str, Any] = {"beta1": beta1, "beta2": beta2, "eps": eps}
    settings |= {"weight_decay": weight_decay, "bias_correction": bias_correction}
    return _update(adam_rule, params, grads, state, ("m", "v"), lr, **settings)


def adam_update(
    params: Any,
    grads: Any,
    state: dict[str, Any],
    *,
    lr: Rate,
    weight_decay: float = 0.0,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
) -> tuple[Any, dict[str, Any]]:
    """Like `adamw_update`, but the weight decay is added to the gradient."""
    settings: dict[str, Any] = {"beta1": beta1, "beta2": beta2, "eps": eps}
    settings |= {"weight_decay": weight_decay, "is_decoupled": False}
    return _update(adam_rule, params, grads, state, ("m", "v"), lr, **settings)


def sgd_init(params: Any, momentum: float = 0.9) -> dict[str, Any]:
    """The state before the first `sgd_update`. Without `momentum` it holds only the step."""
    return {"momentum_buffers": _zero_moments(params) if momentum else None, "step": constant(0)}


def sgd_update(
    params: Any,
    grads: Any,
    state: dict[str, Any] | None = None,
    *,
    lr: Rate,
    momentum: float = 0.0,
    weight_decay: float = 0.0,
    nesterov: bool = False,
) -> tuple[Any, dict[str, Any]]:
    """The new parameters and state. A `state` of None is a fresh one."""
    if nesterov and not momentum:
        raise ValueError("nesterov needs a momentum")
    state = sgd_init(params, momentum) if state is None else state
    names = ["momentum_buffers"] if momentum else []
    settings = {"momentum": momentum, "weight_decay": weight_decay, "nesterov": nesterov}
    return _update(sgd_rule, params, grads, state, names, lr, **settings)
