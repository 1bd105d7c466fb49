"""The elementwise functions of the graph compiler, one for each row of `Functions.def`.

They follow NumPy, accept every input, and give the same bits for a value at every vector width.
Only `convert` takes half floats.
"""

from std.math._vector.error_function import erf, erfc
from std.math._vector.exponential import cosh, exp, exp2, expm1, sinh, tanh
from std.math._vector.logarithm import acosh, asinh, atanh, log, log10, log1p, log2
from std.math._vector.trigonometric import acos, asin, atan, atan2, tan
from .arithmetic import (
    abs,
    add,
    ceil,
    floor,
    max,
    min,
    mul,
    neg,
    pow,
    round,
    rsqrt,
    sigmoid,
    sign,
    sqrt,
    sub,
    trunc,
)
from .circular import cos, sin
from .conversion import convert
from .division import div, floor_div, mod
from .logic import (
    bit_and,
    bit_not,
    bit_or,
    bit_xor,
    equal,
    is_inf,
    is_nan,
    less,
    less_equal,
    not_equal,
    select,
    shift_left,
    shift_right,
)
