"""The traits behind the language's own operations."""

from std.memory.values import deinit
from .comparison import Comparable, Equatable, Identifiable
from .conversion import (
    Boolable,
    EnumLike,
    Floatable,
    FloatableRaising,
    Indexer,
    Intable,
    IntableRaising,
    Sized,
    SizedRaising,
)
from .lifecycle import (
    AnyType,
    Copyable,
    Defaultable,
    Deinitable,
    ImplicitlyCopyable,
    IsTriviallyCopyable,
    IsTriviallyDeinitable,
    IsTriviallyMovable,
    Movable,
    RegisterPassable,
    TrivialRegisterPassable,
)
