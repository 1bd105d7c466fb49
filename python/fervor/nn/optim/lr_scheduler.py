"""Schedulers as in PyTorch: each `step()` sets the optimiser's learning rates.

It may be called inside a compiled function or outside, and needs no new plan.
"""

from __future__ import annotations

from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from fervor._src.autograd.cells import BUFFER, new_state
from fervor._src.autograd.effects import Stateful
from fervor._src.convert import TensorLike
from fervor._src.ops.creation import constant
from fervor._src.tensor import Tensor
from fervor.nn._naming import load_into
from fervor.nn.optim import _schedules
from fervor.nn.optim._stateful import Optimizer


class LRScheduler(Stateful):
    """Each rate is `floor + (initial - floor) * factor(n)`, after `n` calls of `step`."""

    def __init__(
        self, optimizer: Optimizer, factor: Callable[[Tensor], TensorLike], floor: float = 0.0
    ) -> None:
        if any(group._schedule is not None for group in optimizer.param_groups):
            raise ValueError("this optimiser's `lr` is a schedule already")
        self.optimizer, self._factor, self._floor = optimizer, factor, floor
        self._count = new_state(constant(0, device=optimizer.step_count.device), BUFFER)
        self._initial = tuple(new_state(group.rate(), BUFFER) for group in optimizer.param_groups)
        self._set_rates()

    def _set_rates(self) -> None:
        factor = self._factor(+self._count)
        for group, initial in zip(self.optimizer.param_groups, self._initial, strict=True):
            group.lr = self._floor + (initial - self._floor) * factor

    def step(self) -> None:
        self._count += 1
        self._set_rates()

    def get_last_lr(self) -> list[Any]:
        return [group.lr for group in self.optimizer.param_groups]

    def _named_state(self) -> dict[str, Tensor]:
        return {"step": self._count} | {f"initial_lr.{i}": x for i, x in enumerate(self._initial)}

    def state_dict(self) -> OrderedDict[str, Tensor]:
        return OrderedDict((name, x.detach()) for name, x in self._named_state().items())

    def load_state_dict(self, state_dict: Mapping[str, TensorLike]) -> None:
        load_into(self._named_state(), state_dict, type(self).__name__)
        self._set_rates()


class LambdaLR(LRScheduler):
    """`lr_lambda` gets an int, or inside a compiled function a tensor."""

    def __init__(self, optimizer: Optimizer, lr_lambda: Callable[[Any], TensorLike]) -> None:
        super().__init__(optimizer, lambda n: lr_lambda(n.item() if n.is_realized else n))


class StepLR(LRScheduler):
    def __init__(self, optimizer: Optimizer, step_size: int, gamma: float = 0.1) -> None:
        _schedules.require_positive(step_size=step_size)
        factor = _schedules.exponential_decay(1.0, step_size, gamma, staircase=True)
        super().__init__(optimizer, factor)


class MultiStepLR(LRScheduler):
    def __init__(self, optimizer: Optimizer, milestones: Iterable[int], gamma: float = 0.1) -> None:
        scales = {step: gamma**times for step, times in Counter(milestones).items()}
        super().__init__(optimizer, _schedules.piecewise_constant_schedule(1.0, scales))


class ExponentialLR(LRScheduler):
    def __init__(self, optimizer: Optimizer, gamma: float) -> None:
        super().__init__(optimizer, _schedules.exponential_decay(1.0, 1, gamma))


class LinearLR(LRScheduler):
    def __init__(
        self,
        optimizer: Optimizer,
        start_factor: float = 1 / 3,
        end_factor: float = 1.0,
        total_iters: int = 5,
    ) -> None:
        _schedules.require_positive(total_iters=total_iters)
        factor = _schedules.linear_schedule(start_factor, end_factor, total_iters)
        super().__init__(optimizer, factor)


class CosineAnnealingLR(LRScheduler):
    """After `T_max` steps the rate stays at `eta_min`."""

    def __init__(self, optimizer: Optimizer, T_max: int, eta_min: float = 0.0) -> None:
        _schedules.require_positive(T_max=T_max)
        super().__init__(optimizer, _schedules.cosine_decay_schedule(1.0, T_max), eta_min)
