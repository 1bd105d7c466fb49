"""Calling C."""

from std.sys.info import CompilationTarget
from .calls import external_call
from .cstring import CStringSlice, CStringSpan
from .errno import ErrNo, get_errno, set_errno
from .globals import _get_global, _Global
from .library import DEFAULT_RTLD, RTLD, OwnedDLHandle
from .types import (
    c_char,
    c_double,
    c_float,
    c_int,
    c_long,
    c_long_long,
    c_pid_t,
    c_short,
    c_size_t,
    c_ssize_t,
    c_uchar,
    c_uint,
    c_ulong,
    c_ulong_long,
    c_ushort,
)
from .unsafe_union import UnsafeUnion
