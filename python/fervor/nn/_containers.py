"""Modules that hold other modules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

from fervor._src.autograd.effects import attributes
from fervor.nn._module import Module


class _Container(Module):
    """Its items are its attributes, so their names in a state dict are their keys."""

    def __init__(self) -> None:
        super().__init__()
        self._keys: tuple[str, ...] = ()

    def _put(self, key: str, item: Any) -> None:
        if not callable(item):
            raise TypeError(f"{type(self).__name__} holds modules, not a {type(item).__name__}")
        if not isinstance(key, str) or key == "_keys" or hasattr(type(self), key):
            raise ValueError(f"{key!r} cannot name an item of a {type(self).__name__}")
        setattr(self, key, item)
        if key not in self._keys:
            self._keys += (key,)

    def add_module(self, name: str, module: Module | None) -> None:
        self._put(name, module)

    def _items(self) -> list[Any]:
        slots = attributes(self, plain=False)
        return [slots[key] for key in self._keys]

    def __len__(self) -> int:
        return len(self._keys)


class ModuleList(_Container):
    def __init__(self, modules: Iterable[Any] = ()) -> None:
        super().__init__()
        self.extend(modules)

    def append(self, module: Any) -> Self:
        self._put(str(len(self)), module)
        return self

    def extend(self, modules: Iterable[Any]) -> Self:
        for module in modules:
            self.append(module)
        return self

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items())

    def __getitem__(self, index: int | slice) -> Any:
        return (
            ModuleList(self._items()[index]) if isinstance(index, slice) else self._items()[index]
        )

    def __setitem__(self, index: int, module: Any) -> None:
        self._put(self._keys[index], module)


class Sequential(ModuleList):
    """Applies modules or functions in turn. It takes them one by one, in a list, or in a dict."""

    def __init__(self, *layers: Any) -> None:
        super().__init__()
        if len(layers) == 1 and isinstance(layers[0], Mapping):
            for name, layer in layers[0].items():
                self._put(name, layer)
        else:
            is_list = len(layers) == 1 and isinstance(layers[0], list | tuple)
            self.extend(layers[0] if is_list else layers)

    def __getitem__(self, index: int | slice) -> Any:
        return (
            Sequential(self._items()[index]) if isinstance(index, slice) else self._items()[index]
        )

    def forward(self, x: Any) -> Any:
        for layer in self._items():
            x = layer(x)
        return x


class ModuleDict(_Container):
    def __init__(self, modules: Mapping[str, Any] | None = None) -> None:
        super().__init__()
        for name, module in dict(modules or {}).items():
            self._put(name, module)

    def __getitem__(self, name: str) -> Any:
        return dict(self.items())[name]

    def __setitem__(self, name: str, module: Any) -> None:
        self._put(name, module)

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def keys(self) -> list[str]:
        return list(self._keys)

    def values(self) -> list[Any]:
        return self._items()

    def items(self) -> list[tuple[str, Any]]:
        return list(zip(self._keys, self._items(), strict=True))
