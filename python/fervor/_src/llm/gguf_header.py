"""The header of a GGUF file.

`gguf.GGUFReader` keeps several arrays for each string, which for a vocabulary takes seconds and
more memory than a small model's weights.
"""

from __future__ import annotations

import os
import struct
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

_STRING, _ARRAY = 8, 9
_SCALARS = dict(zip([0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12], "BbHhIif?Qqd", strict=True))


class Entry(NamedTuple):
    shape: tuple[int, ...]
    type: int
    offset: int
    """From the start of the file."""


class _Reader:
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._left = file, os.fstat(file.fileno()).st_size

    def take(self, count: int) -> bytes:
        if count > self._left:
            raise ValueError("the file is damaged: it ends within its header")
        self._left -= count
        return self._file.read(count)

    def numbers(self, code: str, count: int) -> tuple[Any, ...]:
        data = self.take(count * struct.calcsize(code))
        return struct.unpack(f"<{count}{code}", data)

    def unsigned(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def string(self) -> str:
        return self.take(self.unsigned(8)).decode(errors="replace")

    def values(self, kind: int, count: int) -> list[Any]:
        if kind == _STRING:
            return [self.string() for _ in range(count)]
        if kind not in _SCALARS:
            raise ValueError(f"the file is damaged, or nests arrays: it has a value of type {kind}")
        return list(self.numbers(_SCALARS[kind], count))

    def value(self) -> Any:
        if (kind := self.unsigned(4)) == _ARRAY:
            return self.values(self.unsigned(4), self.unsigned(8))
        return self.values(kind, 1)[0]


def read_header(path: Path) -> tuple[dict[str, Any], dict[str, Entry]]:
    """The metadata and the tensors."""
    with path.open("rb") as file:
        reader = _Reader(file)
        if reader.take(4) != b"GGUF":
            raise ValueError("it is neither a folder nor a GGUF file")
        if (version := reader.unsigned(4)) not in (2, 3):
            raise ValueError(f"its GGUF version is {version}, and not a little-endian 2 or 3")
        tensors, keys = reader.numbers("Q", 2)
        metadata = {reader.string(): reader.value() for _ in range(keys)}
        entries = {}
        for _ in range(tensors):
            name, shape = reader.string(), reader.numbers("Q", reader.unsigned(4))[::-1]
            entries[name] = Entry(shape, reader.unsigned(4), reader.unsigned(8))
        start = file.tell() + -file.tell() % metadata.get("general.alignment", 32)
    return metadata, {name: e._replace(offset=start + e.offset) for name, e in entries.items()}
