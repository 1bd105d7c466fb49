"""Reads a model's file without its large weights, which protobuf would hold twice over.

Each such initialiser becomes one with external data, at its place in the same file.
"""

from __future__ import annotations

import os
from collections.abc import Iterator

OWN_FILE = "\0"
"""The location of that data. No file has this name."""
_LEAST_LEFT = 1 << 14
_GRAPH, _INITIALIZER, _RAW_DATA, _EXTERNAL_DATA, _DATA_LOCATION = 7, 5, 9, 13, 14
_NUMBER, _DELIMITED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


def _number(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _number(value >> 7)


def _delimited(field: int, content: bytes) -> bytes:
    return _number(field << 3 | _DELIMITED) + _number(len(content)) + content


def _reference(offset: int, length: int) -> bytes:
    facts = {"location": OWN_FILE, "offset": str(offset), "length": str(length)}
    entries = (_delimited(1, k.encode()) + _delimited(2, v.encode()) for k, v in facts.items())
    is_external = _number(_DATA_LOCATION << 3 | _NUMBER) + _number(1)
    return b"".join(_delimited(_EXTERNAL_DATA, entry) for entry in entries) + is_external


def _take_number(head: bytes, position: int) -> tuple[int, int]:
    value = 0
    for count, byte in enumerate(head[position : position + 10]):
        value |= (byte & 127) << 7 * count
        if byte < 128:
            return value, position + count + 1
    raise ValueError("a number does not end")


def _fields(descriptor: int, start: int, end: int) -> Iterator[tuple[int, int, int, int]]:
    """Each field's tag, its start, the start of its content, and its end."""
    while start < end:
        head = os.pread(descriptor, 20, start)
        tag, used = _take_number(head, 0)
        if tag & 7 in (_NUMBER, _DELIMITED):
            value, used = _take_number(head, used)
        elif tag & 7 not in _FIXED_SIZES:
            raise ValueError("a field has an unknown type")
        stop = start + used + (value if tag & 7 == _DELIMITED else _FIXED_SIZES.get(tag & 7, 0))
        if stop > end:
            raise ValueError("a field is cut short")
        yield tag, start, start + used, stop
        start = stop


def _read(descriptor: int, start: int, end: int) -> bytes:
    parts = []
    while start < end and (part := os.pread(descriptor, end - start, start)):
        parts.append(part)
        start += len(part)
    return b"".join(parts)


def _message(descriptor: int, start: int, end: int, path: tuple[int, ...]) -> bytes:
    parts, copied = [], start
    for tag, first, content, stop in _fields(descriptor, start, end):
        if tag == path[0] << 3 | _DELIMITED and stop - content >= _LEAST_LEFT:
            parts.append(_read(descriptor, copied, first))
            parts.append(
                _delimited(path[0], _message(descriptor, content, stop, path[1:]))
                if path[1:]
                else _reference(content, stop - content)
            )
            copied = stop
    return b"".join([*parts, _read(descriptor, copied, end)])


def read_outline(descriptor: int) -> bytes:
    """Raises ValueError if the file is no whole message."""
    return _message(descriptor, 0, os.fstat(descriptor).st_size, (_GRAPH, _INITIALIZER, _RAW_DATA))
