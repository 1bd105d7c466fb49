"""Optimisers that keep their state, and change the parameters in place."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Any

from fervor._src import tree
from fervor._src.autograd import cells
from fervor._src.autograd.cells import BUFFER, PARAMETER, is_fixed, is_state, new_state
from fervor._src.autograd.effects import Stateful
from fervor._src.autograd.record import no_grad, unrecorded
from fervor._src.convert import TensorLike, as_tensor, as_type, is_array
from fervor._src.dtypes import DType
from fervor._src.ops.creation import constant
from fervor._src.tensor import Tensor
from fervor._src.transforms.compile import compile
from fervor.nn._module import clear_gradients, is_module
from fervor.nn._naming import load_into
from fervor.nn.optim._functional import (
    Rate,
    Schedule,
    adam_rule,
    check_fit,
    check_settings,
    gradient_leaves,
    sgd_rule,
    zero_moment,
)


class ParameterGroup(Stateful):
    """Parameters and their settings, as attributes or as in `group["lr"]`."""

    def __init__(self, params: Sequence[Tensor], settings: Mapping[str, Any], step: Tensor) -> None:
        self.params, self._step, self._names = tuple(params), step, tuple(settings)
        self._rate = new_state(constant(0, dtype=DType.float64, device=step.device), BUFFER)
        self._schedule: Schedule | None = None
        for name, value in settings.items():
            self[name] = value

    def rate(self) -> Tensor:
        """The learning rate of the next step."""
        schedule = self._schedule
        return +self._rate if schedule is None else as_type(schedule(+self._step), DType.float64)

    @property
    def lr(self) -> Any:
        """A float, or a tensor in a compiled function. Setting it needs no new plan."""
        rate = self.rate()
        return rate.item() if rate.is_realized else rate

    @lr.setter
    def lr(self, value: Rate) -> None:
        self._schedule = value if callable(value) else None
        if not callable(value):
            check_settings(lr=value)
            self._rate.copy_(value)

    def __getitem__(self, name: str) -> Any:
        if name != "params" and name not in self._names:
            raise KeyError(name)
        return getattr(self, name)

    def __setitem__(self, name: str, value: Any) -> None:
        if name not in self._names:
            raise KeyError(f"{name!r} is not among the settings: {', '.join(self._names)}")
        is_pair = name == "betas"
        check_settings(**({"beta1": value[0], "beta2": value[1]} if is_pair else {name: value}))
        setattr(self, name, tuple(value) if is_pair else value)


def _is_groups(params: Any) -> bool:
    return isinstance(params, list | tuple) and all(
        isinstance(each, dict) and "params" in each for each in params
    )


class Optimizer(Stateful):
    """`params` is a module, its `parameters()`, a pytree, or a list of dicts as in PyTorch.

    Parameters, and tensors that require a gradient, change in place. Of any other tensor the
    optimiser keeps a copy, which `step(grads)` returns. A subclass names its `moments`, and
    defines `update`.
    """

    moments: tuple[str, ...] = ()
    """The tensors that it keeps beside each parameter. They start as zeros."""

    def __init__(self, params: Any, **settings: Any) -> None:
        params = tree.listed(params)
        groups = params if _is_groups(params) else [{"params": params}]
        parts = [tree.listed(group["params"]) for group in groups]
        tensors = [x for x in tree.tree_leaves(parts) if isinstance(x, Tensor)]
        self._step = new_state(constant(0, device=tensors[0].device if tensors else None), BUFFER)
        nodes, self._structure = tree.tree_flatten(parts, is_module)
        self._is_copy = tuple(is_array(x) and not is_state(x) for x in nodes)
        self._nodes = tuple(map(self._own, nodes, self._is_copy))
        self._has_groups = groups is params

        taken: dict[int, Tensor] = {}
        made = []
        for group, part in zip(groups, tree.build(self._structure, iter(self._nodes)), strict=True):
            leaves = tree.tree_leaves(part)
            own = {id(x): x for x in leaves if is_state(x) and x._data.kind != "buffer"}
            if not taken.keys().isdisjoint(own):
                raise ValueError("a parameter is in two of the optimiser's groups")
            taken |= own
            made.append(ParameterGroup(list(own.values()), settings, self._step))
            for name in group.keys() - {"params"}:
                made[-1][name] = group[name]
        if not taken:
            raise ValueError("the optimiser got no parameters")
        self.param_groups, self._parameters = tuple(made), tuple(taken.values())
        self._moments: tuple[tuple[Tensor, ...] | None, ...] = (None,) * len(taken)
        self._allocate()
        self._compiled = compile(type(self)._apply)

    @staticmethod
    def _own(node: Any, is_copy: bool) -> Any:
        if not is_copy:
            return node
        x = constant(node)
        if not x.is_leaf:
            raise ValueError("the optimiser got a tensor that was computed from a parameter")
        return new_state(x, PARAMETER) if x.dtype.is_float() else x

    def _allocate(self) -> None:
        """A frozen parameter gets its moments only once it thaws."""
        pairs = list(zip(self._parameters, self._moments, strict=True))
        if any(moments is None and not is_fixed(x) for x, moments in pairs):
            self._moments = tuple(
                tuple(new_state(zero_moment(x), BUFFER) for _ in self.moments)
                if moments is None and not is_fixed(x)
                else moments
                for x, moments in pairs
            )

    def update(
        self, param: Tensor, grad: Tensor, moments: Sequence[Tensor], step: Tensor, group: Any
    ) -> Sequence[Tensor]:
        """The new parameter, and then the new moments. `step` counts from 1."""
        raise NotImplementedError(f"{type(self).__name__} does not define `update`")

    def _current(self) -> Any:
        nodes = (
            x.detach() if is_copy else x
            for x, is_copy in zip(self._nodes, self._is_copy, strict=True)
        )
        parts = tree.build(self._structure, nodes)
        return parts if self._has_groups else parts[0]

    params = property(_current, doc="What it was given, with the values of the moment.")

    @property
    def lr(self) -> Any:
        """The learning rate of the first group's next step. Setting it sets every group's."""
        return self.param_groups[0].lr

    @lr.setter
    def lr(self, value: Rate) -> None:
        for group in self.param_groups:
            group.lr = value

    @property
    def step_count(self) -> Tensor:
        return +self._step

    def zero_grad(self, set_to_none: bool = True) -> None:
        clear_gradients(self._parameters, set_to_none)

    def _gradients(self, grads: Any) -> list[Tensor | None]:
        if grads is None:
            return [x.grad for x in self._parameters]
        parts = tree.build(self._structure, iter(self._nodes))
        grads = list(grads) if self._has_groups else [tree.listed(grads)]
        found: dict[int, Tensor] = {}
        for x, g in zip(tree.tree_leaves(parts), gradient_leaves(parts, grads), strict=True):
            if g is not None and is_state(x):
                g = unrecorded(as_tensor(g))
                check_fit(x, g, "gradient")
                found[id(x)] = found[id(x)] + g if id(x) in found else g
        return [found.get(id(x)) for x in self._parameters]

    def step(self, grads: Any = None) -> Any:
        """Updates by `grads`, shaped like `params`, or else by each `grad`. It gives `params`."""
        cells.require_outermost_graph("an optimiser's step")
        gradients = self._gradients(grads)
        if all(g is None for g in gradients):
            raise RuntimeError(
                "step() found no gradients: call backward() on a loss that was computed from this "
                "optimiser's parameters, or pass the gradients"
            )
        self._allocate()
        with no_grad():
            self._compiled(self, gradients)
        return self._current()

    def _apply(self, gradients: list[Tensor | None]) -> None:
        step, rest = self._step + 1, zip(gradients, self._moments, strict=True)
        for group in self.param_groups:
            settings = _Settings(group)
            for x, (grad, moments) in zip(group.params, rest, strict=False):
                if grad is not None and moments is not None and not is_fixed(x):
                    values = self.update(+x, grad, [+each for each in moments], step, settings)
                    for target, value in zip((x, *moments), values, strict=True):
                        target.copy_(value)
        self._step.copy_(step)

    def _named_state(self) -> dict[str, Tensor]:
        self._allocate()
        named = {"step": self._step}
        named |= {f"lr.{i}": group._rate for i, group in enumerate(self.param_groups)}
        for index, moments in enumerate(self._moments):
            for name, moment in zip(self.moments, moments or (), strict=False):
                named[f"{name}.{index}"] = moment
        return named

    def state_dict(self) -> OrderedDict[str, Tensor]:
        """The step, the learning rates and the moments, by the position of their parameter."""
        return OrderedDict((name, x.detach()) for name, x in self._named_state().items())

    def load_state_dict(self, state_dict: Mapping[str, TensorLike]) -> None:
        load_into(self._named_state(), state_dict, type(self).__name__)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_compiled"}

    def __setstate__(self, slots: dict[str, Any]) -> None:
        vars(self).update(slots, _compiled=compile(type(self)._apply))


class _Settings:
    """A group's settings for one step, in which a schedule is computed once."""

    def __init__(self, group: ParameterGroup) -> None:
        self._group, self.lr = group, group.rate() if "lr" in group._names else None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._group, name)


class SGD(Optimizer):
    """With `momentum`, `velocity = momentum * velocity + grad`, as in PyTorch."""

    def __init__(
        self,
        params: Any,
        lr: Rate,
        momentum: float = 0.0,
        *,
        weight_decay: float = 0.0,
        nesterov: bool = False,
    ) -> None:
        params = tree.listed(params)
        groups = params if _is_groups(params) else []
        has_momentum = momentum or any(group.get("momentum") for group in groups)
        if nesterov and not has_momentum:
            raise ValueError("nesterov needs a momentum")
        self.moments = ("velocity",) if has_momentum else ()
        settings = {"momentum": momentum, "weight_decay": weight_decay, "nesterov": nesterov}
        super().__init__(params, lr=lr, **settings)

    def update(
        self, param: Tensor, grad: Tensor, moments: Sequence[Tensor], step: Tensor, group: Any
    ) -> Sequence[Tensor]:
        if group.momentum and not moments:
            raise ValueError("an SGD that was made without momentum cannot be given one later")
        settings = {"weight_decay": group.weight_decay, "nesterov": group.nesterov}
        return sgd_rule(param, grad, moments, step, group.lr, momentum=group.momentum, **settings)


class Adam(Optimizer):
    """The weight decay is added to the gradient."""

    moments = ("m", "v")
    _is_decoupled = False

    def __init__(
        self,
        params: Any,
        lr: Rate = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(params, lr=lr, betas=betas, eps=eps, weight_decay=weight_decay)

    def update(
        self, param: Tensor, grad: Tensor, moments: Sequence[Tensor], step: Tensor, group: Any
    ) -> Sequence[Tensor]:
        settings = {"beta1": group.betas[0], "beta2": group.betas[1], "eps": group.eps}
        settings |= {"weight_decay": group.weight_decay, "is_decoupled": self._is_decoupled}
        return adam_rule(param, grad, moments, step, group.lr, **settings)


class AdamW(Adam):
    """The weight decay shrinks the parameters directly. By default there is none."""

    _is_decoupled = True
