"""`Module`, and the tensors that it owns."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from fervor._src import tree
from fervor._src.autograd import cells
from fervor._src.autograd.cells import BUFFER, PARAMETER, Role, is_state, new_state
from fervor._src.autograd.effects import Stateful, attributes
from fervor._src.convert import TensorLike
from fervor._src.devices import Accelerator, Device
from fervor._src.dtypes import DType, DTypeLike
from fervor._src.ops.creation import constant
from fervor._src.tensor import Tensor
from fervor.nn import _flattening
from fervor.nn._naming import children_of, join, load_into


class _ParameterType(type):
    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, Tensor) and is_state(value) and value._data.kind != "buffer"


if TYPE_CHECKING:

    def Parameter(data: TensorLike, requires_grad: bool = True) -> Tensor: ...
else:

    class Parameter(metaclass=_ParameterType):
        """Makes a tensor that a module trains. It is a `Tensor`, which can change in place."""

        def __new__(cls, data, requires_grad=True):
            value = constant(data)
            if requires_grad and not value.dtype.is_float():
                raise TypeError(f"only a tensor of floats can require a gradient, not {value.type}")
            return new_state(value, Role("parameter", requires_grad))


def _walk(value: Any, name: str, seen: set[int], plain: bool) -> Iterator[tuple[str, Any]]:
    """Each module and state tensor once, under its first name. With `plain`, other tensors too."""
    if isinstance(value, Module) or is_state(value):
        if id(value) in seen:
            return
        seen.add(id(value))
    if isinstance(value, Module | Tensor):
        if plain or isinstance(value, Module) or is_state(value):
            yield name, value
        parts = attributes(value, plain).items() if isinstance(value, Module) else ()
        for key, part in parts:
            if type(part) not in (bool, int, float, str):
                yield from _walk(part, join(name, key), seen, plain)
    else:
        for key, part in children_of(value) or ():
            yield from _walk(part, join(name, key), seen, plain)


class Module(_flattening.Composite):
    """A part of a network. A subclass assigns its layers and parameters, and defines `forward`.

    Attributes may hold them directly, or in lists, tuples and dicts. A module is a pytree whose
    leaves are its tensors, so it can be an argument or a result of any transform.
    """

    training = True

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        tree.register_pytree_node(cls, _flattening.flatten, _flattening.unflatten)

    def __init__(self) -> None:
        self.training = True

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define `forward`")

    if TYPE_CHECKING:
        forward: Callable[..., Any]  # type: ignore[no-redef]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.forward(*args, **kwargs)

    def __setattr__(self, name: str, value: Any) -> None:
        """A tensor that replaces a parameter is one too, and a buffer takes it in place."""
        if isinstance(value, Tensor | np.ndarray) and not is_state(value):
            old = getattr(self, name) if is_state(vars(self).get(name)) else None
            if old is not None and old._data.kind == "buffer":
                cells.replace(old, constant(value))
                return
            if old is not None:
                value = new_state(constant(value), cells.role_of(old))
            elif isinstance(value, Tensor) and not value.dtype.is_float():
                value = new_state(value, BUFFER)
        super().__setattr__(name, value)

    def register_buffer(self, name: str, tensor: TensorLike | None) -> None:
        """Adds a tensor that is saved and may change, but is not trained."""
        super().__setattr__(name, None if tensor is None else new_state(constant(tensor), BUFFER))

    def register_parameter(self, name: str, tensor: TensorLike | None) -> None:
        if tensor is not None and not is_state(tensor):
            tensor = new_state(constant(tensor), PARAMETER)
        super().__setattr__(name, tensor)

    def add_module(self, name: str, module: Module | None) -> None:
        setattr(self, name, module)

    def _members(self) -> Iterator[Stateful]:
        return self.modules()

    def named_modules(self, prefix: str = "") -> Iterator[tuple[str, Module]]:
        return (pair for pair in _walk(self, prefix, set(), False) if isinstance(pair[1], Module))

    def modules(self) -> Iterator[Module]:
        """This module, and every one inside it."""
        return (module for _, module in self.named_modules())

    def named_children(self) -> Iterator[tuple[str, Module]]:
        inside: str | None = None
        for name, module in self.named_modules():
            if module is not self and (inside is None or not name.startswith(inside)):
                inside = name + "."
                yield name, module

    def children(self) -> Iterator[Module]:
        return (module for _, module in self.named_children())

    def _named_state(self, prefix: str, buffers: bool) -> Iterator[tuple[str, Tensor]]:
        for name, x in _walk(self, prefix, set(), False):
            if isinstance(x, Tensor) and (x._data.kind == "buffer") == buffers:
                yield name, x

    def named_parameters(self, prefix: str = "") -> Iterator[tuple[str, Tensor]]:
        return self._named_state(prefix, buffers=False)

    def parameters(self) -> Iterator[Tensor]:
        return (x for _, x in self.named_parameters())

    def named_buffers(self, prefix: str = "") -> Iterator[tuple[str, Tensor]]:
        return self._named_state(prefix, buffers=True)

    def buffers(self) -> Iterator[Tensor]:
        return (x for _, x in self.named_buffers())

    def _named_tensors(self) -> dict[str, Tensor]:
        """In the order of its leaves."""
        return {name: x for name, x in _walk(self, "", set(), True) if isinstance(x, Tensor)}

    def apply(self, function: Callable[[Module], object]) -> Self:
        for module in reversed(list(self.modules())):
            function(module)
        return self

    def train(self, mode: bool = True) -> Self:
        self.training = bool(mode)
        for child in self.children():
            child.train(mode)
        return self

    def eval(self) -> Self:
        return self.train(False)

    def requires_grad_(self, value: bool = True) -> Self:
        """Freezes or thaws every parameter."""
        for x in self.parameters():
            x.requires_grad_(value)
        return self

    def zero_grad(self, set_to_none: bool = True) -> None:
        clear_gradients(self.parameters(), set_to_none)

    def backward(
        self,
        loss: Tensor,
        gradient: TensorLike | None = None,
        retain_graph: bool = False,
        create_graph: bool = False,
        *,
        realize_grads: bool | None = None,
    ) -> None:
        """The same as `loss.backward`. Gradients are computed at once, whatever `realize_grads`."""
        loss.backward(gradient, retain_graph, create_graph)

    @classmethod
    def set_execution_policy(cls, **policy: Any) -> None:
        """Accepted for Nabla's sake. It would say when to compute, and here that is at once."""

    def to(
        self,
        target: Device | DTypeLike | None = None,
        *,
        device: Device | str | None = None,
        dtype: DTypeLike | None = None,
    ) -> Self:
        """Moves its tensors to a device, or gives those of floats a dtype, in place."""
        for each in (target, device, dtype):
            if each is None:
                continue
            for x in self._named_tensors().values():
                moved = x.detach().to(each)
                if x.dtype is moved.dtype or (x.dtype.is_float() and moved.dtype.is_float()):
                    cells.replace(x, moved)
                    if x.grad is not None:
                        x.grad = x.grad.to(each)
                elif x.dtype.is_float():
                    raise TypeError(f"a module's floats cannot become {moved.dtype}")
        return self

    def cpu(self) -> Self:
        return self.to("cpu")

    def cuda(self, device_id: int = 0) -> Self:
        return self.to(Accelerator(device_id))

    def state_dict(self) -> OrderedDict[str, Tensor]:
        """The present value of each of its tensors. Later steps leave these alone."""
        return OrderedDict((name, x.detach()) for name, x in self._named_tensors().items())

    def load_state_dict(self, state_dict: Mapping[str, TensorLike], strict: bool = True) -> None:
        """Loads everything or nothing. Without `strict`, it skips names that one side lacks."""
        load_into(self._named_tensors(), state_dict, type(self).__name__, strict)

    def extra_repr(self) -> str:
        settings = vars(self).items()
        shown = (bool, int, float, str, tuple, DType)
        return ", ".join(
            f"{name}={value!r}"
            for name, value in settings
            if type(value) in shown and name != "training" and not name.startswith("_")
        )

    def __repr__(self) -> str:
        lines = [f"({name}): {child!r}" for name, child in self.named_children()]
        if not lines:
            return f"{type(self).__name__}({self.extra_repr()})"
        body = "\n".join(filter(None, [self.extra_repr(), *lines])).replace("\n", "\n  ")
        return f"{type(self).__name__}(\n  {body}\n)"


tree.register_pytree_node(Module, _flattening.flatten, _flattening.unflatten)


def is_module(value: object) -> bool:
    return isinstance(value, Module)


def clear_gradients(parameters: Any, set_to_none: bool) -> None:
    for x in parameters:
        x.grad = None if set_to_none or x.grad is None else x.new_zeros(x.shape)
