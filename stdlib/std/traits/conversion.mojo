"""Types that can be read as a truth value, a number, a length or a case."""


trait Boolable:
    """A type that can stand as a condition."""

    def __bool__(self) -> Bool:
        ...


trait Intable:
    """A type that converts to any integer type."""

    def __int__(self) -> Int:
        ...


trait IntableRaising:
    """A type whose conversion to an integer can fail."""

    def __int__(self) raises -> Int:
        ...


trait Floatable:
    """A type that converts to a float."""

    def __float__(self) -> Float64:
        ...


trait FloatableRaising:
    """A type whose conversion to a float can fail."""

    def __float__(self) raises -> Float64:
        ...


trait Indexer:
    """A type that can index a collection."""

    def __mlir_index__(self) -> __mlir_type.index:
        """Returns the index as an operand for inline MLIR."""
        ...

    @always_inline
    def __index__(self) -> Int:
        return Int(mlir_value=self.__mlir_index__())


@always_inline
def index[T: Indexer, //](value: T, /) -> Int:
    """Returns the position that a value stands for."""
    return value.__index__()


trait Sized:
    """A type with a length."""

    def __len__(self) -> Int:
        ...


trait SizedRaising:
    """A type whose length may not be available."""

    def __len__(self) raises -> Int:
        ...


trait EnumLike:
    """A type with a closed set of cases, which patterns such as `.Some(x)` tell apart.

    It also has `__payload[index: Int](ref self)`, which returns a reference to a case's value.
    """

    comptime __case_names: StaticString
    """The names of the cases, separated by spaces."""

    def __case_index(self) -> Int:
        ...
