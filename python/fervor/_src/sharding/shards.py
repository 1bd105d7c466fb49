"""What a sharded tensor holds in the place of a buffer."""

from __future__ import annotations

from typing import Any

from fervor._core import Buffer
from fervor._src.convert import from_buffer
from fervor._src.sharding.exchange import Channel
from fervor._src.sharding.mesh import Layout
from fervor._src.staging import staging_into


class Shards:
    """This rank's part of a tensor. It answers as a buffer of the whole tensor would."""

    __slots__ = ("layout", "part", "shape", "signature")
    device = "cpu"

    def __init__(self, part: Buffer, shape: tuple[int, ...], layout: Layout) -> None:
        self.part, self.shape, self.layout = part, shape, layout
        self.signature = part.signature, shape, layout

    @property
    def element(self) -> Any:
        return self.part.element

    def whole(self) -> Buffer:
        """Unless this rank has it all, every rank must ask."""
        with staging_into(None):
            x = Channel().move(from_buffer(self.part), self.shape, self.layout, None)
        buffer: Buffer = x._data
        return buffer

    def view_as(self, element: Any) -> Shards:
        return Shards(self.part.view_as(element), self.shape, self.layout)

    def to(self, place: str) -> Shards | Buffer:
        return self if place == self.device else self.whole().to(place)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.part.__dlpack_device__()

    def __getattr__(self, name: str) -> Any:
        if not hasattr(Buffer, name):
            raise AttributeError(name)
        return getattr(self.whole(), name)


def is_any_sharded(buffers: list[Any]) -> bool:
    return Shards in map(type, buffers)


def whole(data: Buffer | Shards) -> Buffer:
    return data.whole() if isinstance(data, Shards) else data
