"""Equality, order and identity."""

from std.reflection.reflect import _FieldType


trait Equatable:
    """A type with `==` and `!=`; unless it says how, they compare field by field."""

    def __eq__(self, other: Self) -> Bool:
        comptime for i in range(reflect[Self].field_count()):
            comptime assert conforms_to(
                _FieldType[Self, i], Equatable
            ), "each field must be Equatable, or the struct must define '__eq__'"
            if reflect[Self].field_ref[i](self) != reflect[Self].field_ref[i](other):
                return False
        return True

    @always_inline
    def __ne__(self, other: Self) -> Bool:
        return not self == other


trait Comparable(Equatable):
    """A type with an order, all of which follows from `__lt__`."""

    def __lt__(self, rhs: Self) -> Bool:
        ...

    @always_inline
    def __gt__(self, rhs: Self) -> Bool:
        return rhs < self

    @always_inline
    def __le__(self, rhs: Self) -> Bool:
        return not rhs < self

    @always_inline
    def __ge__(self, rhs: Self) -> Bool:
        return not self < rhs


trait Identifiable:
    """A type with `is` and `is not`."""

    def __is__(self, rhs: Self) -> Bool:
        ...

    @always_inline
    def __isnot__(self, rhs: Self) -> Bool:
        return not self is rhs
