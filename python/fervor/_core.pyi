"""The runtime. An element type is one of the codes of Mojo's `DType`."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, SupportsIndex, TypeAlias, final

import numpy.typing as npt

@final
class Buffer:
    """An immutable, dense tensor on some device. Reading it from the host waits, and copies it."""

    @staticmethod
    def from_dlpack(source: object) -> Buffer:
        """Shares the memory of a dense, aligned array, and copies any other."""

    @staticmethod
    def scalar(value: object, element: int) -> Buffer:
        """Makes a tensor of rank 0. An integer out of range raises `OverflowError`."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def element(self) -> int: ...
    @property
    def device(self) -> str:
        """Either "cpu", or a plugin's name and a number, as in "cuda:0"."""

    @property
    def signature(self) -> Hashable:
        """Equal for two buffers exactly when their element types, shapes and devices are."""

    def to(self, device: str) -> Buffer:
        """Copies it, unless it is there already."""

    def reshape(self, shape: Sequence[SupportsIndex]) -> Buffer:
        """Gives the same memory another shape."""

    def view_as(self, element: int) -> Buffer:
        """Reads the same bits as another element type of the same width."""

    def item(self) -> bool | int | float: ...
    def to_numpy(self) -> npt.NDArray[Any]:
        """Returns a read-only view, in which bfloat16 is uint16."""

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...

@final
class Executable:
    """A plan whose code is loaded. Several threads may run it at once."""

    def __init__(self, plan: bytes) -> None: ...
    def run(self, inputs: Sequence[Buffer], sizes: Sequence[SupportsIndex] = ()) -> list[Buffer]:
        """Runs without the GIL. `sizes` are the symbols that no input binds.

        A result may take the memory of an input that nothing but the list `inputs` refers to.
        """

    @property
    def free_symbols(self) -> list[int]:
        """The numbers of the symbols that `sizes` gives."""

    @property
    def report(self) -> str:
        """JSON that says what fused, and why the rest did not."""

@final
class Model:
    """Plans that run in turn, with their weights. `runtime/model/Description.h` has the fields."""

    def __init__(
        self,
        inputs: Sequence[tuple[str, int, list[int], int]],
        outputs: Sequence[tuple[str, int, list[str], int]],
        symbols: Sequence[str],
        weights: Sequence[tuple[Buffer, int]],
        stages: Sequence[tuple[bytes, list[int], list[int], list[Any]]],
        slots: int,
        key_slot: int,
        draws: int,
        metadata: str,
    ) -> None: ...
    @staticmethod
    def load(path: bytes) -> Model: ...
    @staticmethod
    def load_from_cache(key: str) -> Model | None: ...
    def save(self, path: bytes) -> None: ...
    def save_to_cache(self, key: str) -> None: ...
    def run(self, inputs: Sequence[Buffer], key: int = 0) -> list[Buffer]: ...
    @property
    def inputs(self) -> list[tuple[str, int, list[int]]]: ...
    @property
    def outputs(self) -> list[tuple[str, int, list[str]]]: ...
    @property
    def symbols(self) -> list[str]: ...
    @property
    def draws(self) -> int: ...
    @property
    def metadata(self) -> str: ...

def start_profile() -> bool:
    """False if one is already being taken."""

def stop_profile() -> tuple[list[bytes], list[tuple[int, int, int, int, int]], int]:
    """The plans' reports; each launch's plan, number, thread, start and end; the count left out."""

def compiler_path() -> str: ...
def thread_count() -> int: ...
def open_device(name: str) -> str:
    """Returns the name as `Buffer.device` has it."""

def device_count(plugin: str, /) -> int: ...
def synchronize(name: str) -> None: ...
def finish_work() -> None:
    """Waits for every device, and ignores failures."""

def read_cache(key: str) -> bytes | None:
    """Returns `None` for a missing or damaged entry. A key is lower-case hexadecimal."""

def write_cache(key: str, value: bytes) -> None:
    """Does nothing if the entry cannot be stored."""

class Pytrees:
    def __init__(
        self, structure: type, leaf: Any, containers: dict[type, Any], named_tuple: Any, /
    ) -> None: ...
    def flatten(self, tree: Any, leaves: list[Any], is_leaf: Any, /) -> Any: ...
    def build(self, structure: Any, leaves: Iterator[Any], /) -> Any: ...

class ModuleTrees:
    def __init__(self, **classes_and_functions: Any) -> None: ...
    def describe(self, module: Any, leaves: list[Any], /) -> tuple[Any, ...]: ...
    def build(self, description: tuple[Any, ...], leaves: Iterator[Any], /) -> Any: ...

_Holders: TypeAlias = list[dict[str, Any]]
_Slots: TypeAlias = list[tuple[int, str, Any]]
_Inputs: TypeAlias = list[tuple[int, str, Any, int | None]]

def hold_values(
    holders: _Holders, guards: _Slots, absent: Any, is_equal: Callable[[Any, Any], bool], /
) -> bool: ...
def hold_tensors(holders: _Holders, inputs: _Inputs, tensor: type, /) -> bool:
    """Whether each slot has an untraced tensor of the given signature."""

def read_buffers(holders: _Holders, inputs: _Inputs, buffers: list[Buffer], /) -> None: ...
def write_constants(holders: _Holders, writes: _Slots, /) -> None: ...
def write_outputs(holders: _Holders, writes: _Slots, outputs: list[Any], /) -> None: ...
def make_tensors(tensor: type, types: Sequence[Any], buffers: Sequence[Buffer], /) -> list[Any]: ...
