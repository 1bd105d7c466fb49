"""The length of a collection."""

from std.traits.conversion import SizedRaising
from .variadics import VariadicPack


@always_inline
def len[T: Sized, //](value: T) -> Int:
    """Returns the number of elements."""
    return value.__len__()


@always_inline
def len[T: SizedRaising, //](value: T) raises -> Int:
    return value.__len__()


@always_inline
def len[
    mut: Bool, origin: Origin[mut=mut], is_owned: Bool, //, *Ts: AnyType
](pack: VariadicPack[origin, is_owned, *Ts]) -> Int:
    return Ts.length


@deprecated("a string has several lengths; use 'byte_length()' or 'count_codepoints()'")
@always_inline
def len(value: StringSpan) -> Int:
    return value.byte_length()
