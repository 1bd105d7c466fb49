"""Shows the types of Mojo's standard library in gdb. `fervor debug` loads this file."""

from collections.abc import Callable, Iterator
from typing import Any

import gdb

Children = Iterator[tuple[str, Any]]
INLINE_LENGTH_SHIFT, INLINE_LENGTH_MASK = 56, 0x7F
# Longer than this, a value has most likely not been initialised.
MOST_ELEMENTS = 1 << 32


def bytes_of(value: gdb.Value) -> bytes:
    """Works for a value in registers too, which has no address."""
    array = gdb.lookup_type("unsigned char").array(value.type.sizeof - 1)
    whole = value.cast(array)
    return bytes(int(whole[index]) for index in range(value.type.sizeof))


def length_of(value: gdb.Value, field: str = "_length") -> int:
    length = int(value[field])
    if not 0 <= length < MOST_ELEMENTS:
        raise gdb.GdbError("the value is not initialised")
    return length


def numbered(elements: gdb.Value, count: int) -> Children:
    return ((f"[{index}]", elements[index]) for index in range(count))


class Printer:
    def __init__(self, value: gdb.Value) -> None:
        self.value = value


class Text(Printer):
    """A `StringSpan`."""

    def to_string(self) -> Any:
        data = self.value["_data"].cast(gdb.lookup_type("char").pointer())
        length = length_of(self.value)
        return data.lazy_string(encoding="utf-8", length=length) if length else ""

    def display_hint(self) -> str:
        return "string"


class String(Text):
    def to_string(self) -> Any:
        capacity = int(self.value["_capacity"])
        if capacity >= 0:
            return super().to_string()
        words = (int(self.value[field]) % 2**64 for field in ("_data", "_length", "_capacity"))
        inline = b"".join(word.to_bytes(8, "little") for word in words)
        length = capacity >> INLINE_LENGTH_SHIFT & INLINE_LENGTH_MASK
        return inline[:length].decode(errors="replace")


class Sequence(Printer):
    """A `List` or a `Span`."""

    def to_string(self) -> str:
        return f"{self.value.type} of length {length_of(self.value)}"

    def children(self) -> Children:
        return numbered(self.value["_data"], length_of(self.value))

    def display_hint(self) -> str:
        return "array"


class Dict(Sequence):
    def children(self) -> Children:
        for name, entry in numbered(self.value["_entries"], length_of(self.value, "_used")):
            if entry["_hash"] != 0:
                yield f"{name}.key", entry["key"]
                yield f"{name}.value", entry["value"]

    def display_hint(self) -> str:
        return "map"


class Optional(Printer):
    def to_string(self) -> Any:
        storage, flag = self.value["_storage"], self.value["_flag"]
        # A type that is never all zeros needs no flag.
        is_full = bool(flag[0]) if flag.type.sizeof else any(bytes_of(storage)[:8])
        return f"Optional({storage['_0']})" if is_full else "None"


class Vector(Printer):
    def to_string(self) -> str:
        return str(self.value.type)

    def children(self) -> Children:
        first, last = self.value.type.strip_typedefs().range()
        return numbered(self.value, last - first + 1)

    def display_hint(self) -> str:
        return "array"


class Byte(Printer):
    """Left alone, gdb would show it as a character too."""

    def to_string(self) -> str:
        return str(int(self.value))


class BFloat16(Printer):
    """Left alone, gdb would read it as a `Float16`."""

    def to_string(self) -> Any:
        return gdb.Value(bytes(2) + bytes_of(self.value), gdb.lookup_type("float"))


# A program may have a struct of the same name, so a field must match too.
PRINTERS: dict[str, tuple[Callable[[gdb.Value], Printer], str | None]] = {
    "String": (String, "_capacity"),
    "StringSpan": (Text, "_data"),
    "StaticString": (Text, "_data"),
    "List": (Sequence, "_data"),
    "Span": (Sequence, "_data"),
    "Dict": (Dict, "_entries"),
    "Optional": (Optional, "_flag"),
    "SIMD": (Vector, None),
    "Int8": (Byte, None),
    "UInt8": (Byte, None),
    "BFloat16": (BFloat16, None),
}


def find_printer(value: gdb.Value) -> Printer | None:
    make, field = PRINTERS.get((value.type.name or "").partition("[")[0], (None, None))
    if not make or value.is_optimized_out:
        return None
    layout = value.type.strip_typedefs()
    fields = layout.keys() if layout.code == gdb.TYPE_CODE_STRUCT else [None]
    return make(value) if field in fields else None


gdb.pretty_printers.append(find_printer)
