"""The traits behind the generic functions of `std.math`."""


trait Absable:
    """A type that `abs` takes."""

    def __abs__(self) -> Self:
        ...


trait Ceilable:
    """A type that `ceil` takes."""

    def __ceil__(self) -> Self:
        ...


trait Floorable:
    """A type that `floor` takes."""

    def __floor__(self) -> Self:
        ...


trait Truncable:
    """A type that `trunc` takes."""

    def __trunc__(self) -> Self:
        ...


trait Roundable:
    """A type that `round` takes."""

    def __round__(self) -> Self:
        ...

    def __round__(self, ndigits: Int) -> Self:
        ...


trait Powable:
    """A type that `pow` takes."""

    def __pow__(self, exponent: Self) -> Self:
        ...


trait DivModable:
    """A type that `divmod` takes."""

    def __divmod__(self, divisor: Self) -> Tuple[Self, Self]:
        ...


trait CeilDivable:
    """A type whose quotients `ceildiv` can round up."""

    def __ceildiv__(self, denominator: Self) -> Self:
        ...
