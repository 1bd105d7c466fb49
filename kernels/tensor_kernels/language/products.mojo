"""Products with weights in panels. Vectors run along the features, so nothing is reduced."""

from std.algorithm import parallelize
from std.math import ceildiv
from std.math._vector.parts import mul_add
from std.memory import bitcast
from std.sys import llvm_intrinsic
from std.sys.info import CompilationTarget
from std.sys.intrinsics import inlined_assembly, prefetch
from ..launch import Launch
from ..room import shared_buffer, threads_for
from .formats import (
    BLOCK,
    BLOCK_BYTES,
    FLOAT_BYTES,
    HAS_MINIMUM,
    PANEL,
    PARTS,
    Q8_0,
    STEPS,
    Block,
    Pairs,
    Row,
    float_row,
    store_row,
)
from .interface import Floats, Weights

comptime _Sums = SIMD[DType.int32, PANEL]
comptime _Half = SIMD[DType.int32, PANEL // 2]
comptime _ROUNDED = STEPS + 2
"""The words of a rounded block of the input: 32 `int16`, their scale, and the sum of the block."""
comptime _BAND = 48
"""The rows of the input that stay in the second cache while panels pass."""
comptime _BYTES_AHEAD = 2048
comptime _TASKS_PER_THREAD = 4
comptime _IS_WIDE = CompilationTarget.has_avx512f()
"""Then a panel is one register, and a tile needs more of them to keep the multipliers busy."""


@always_inline
def _add_register[vnni: Bool](sums: SIMD, left: SIMD, right: type_of(left)) -> type_of(sums):
    comptime Same = type_of(sums)
    comptime if vnni:
        # No level of CPU includes VNNI, so the compiler would not select it.
        comptime text: StaticString = (
            "vpdpwssd $3, $2, $0" if _IS_WIDE else "{vex} vpdpwssd $3, $2, $0"
        )
        return inlined_assembly[text, Same, constraints="=v,0,v,v"](sums, left, right)
    else:
        comptime name: StaticString = (
            "llvm.x86.avx512.pmaddw.d.512" if _IS_WIDE else "llvm.x86.avx2.pmadd.wd"
        )
        var products = llvm_intrinsic[name, Same](left, right)
        # Otherwise LLVM reorders the additions, and the products no longer fit in the registers.
        return inlined_assembly["", Same, constraints="=v,0"](sums + products)


@always_inline
def _add_half[vnni: Bool, half: Int](sums: _Sums, a: Pairs, b: Pairs) -> _Half:
    return _add_register[vnni](
        sums.slice[PANEL // 2, offset=half * PANEL // 2](),
        a.slice[PANEL, offset=half * PANEL](),
        b.slice[PANEL, offset=half * PANEL](),
    )


@always_inline
def _add_pairs[vnni: Bool](sums: _Sums, a: Pairs, b: Pairs) -> _Sums:
    comptime if _IS_WIDE:
        return _add_register[vnni](sums, a, b)
    elif CompilationTarget.has_avx2():
        return rebind[_Sums](_add_half[vnni, 0](sums, a, b).join(_add_half[vnni, 1](sums, a, b)))
    else:
        var even, odd = (a.cast[DType.int32]() * b.cast[DType.int32]()).deinterleave()
        return sums + rebind[_Sums](even + odd)


@always_inline
def _repeat_pair(pair: Floats) -> Pairs:
    comptime if CompilationTarget.has_avx2() and not _IS_WIDE:
        # As an integer broadcast, it would take a vector unit as well as a load on AMD's cores.
        comptime Words = SIMD[DType.float32, PANEL // 2]
        var words = inlined_assembly["", Words, constraints="=x,0"](Words(pair[]))
        return bitcast[DType.int16, 2 * PANEL](words.join(words))
    else:
        return bitcast[DType.int16, 2 * PANEL](_Sums(pair.unsafe_bitcast[Int32]()[]))


@always_inline
def _round_block(source: Floats, target: Floats):
    var values = source.unsafe_load[BLOCK]()
    var scale = abs(values).reduce_max() / 32767
    var whole = round(values * (1 / scale if scale > 1e-37 else 0))
    target.unsafe_bitcast[Int16]().unsafe_store(whole.cast[DType.int32]().cast[DType.int16]())
    var total = whole.reduce_add() * scale
    # Adding zero times the sum keeps a NaN, which the integers would lose.
    target[unsafe_offset=STEPS] = scale + 0 * total
    target[unsafe_offset=STEPS + 1] = total


@always_inline
def _float_tile[
    format: Int, rows: Int, panels: Int
](weights: Weights, first: Int, x: Floats, output: Floats):
    var sums = Array[Row, rows * panels](fill=0)
    var depth = weights.depth
    var data = weights.panel(first)
    var stride = weights.panel_bytes
    for k in range(depth):
        var loaded = Array[Row, panels](fill=0)
        comptime for p in range(panels):
            var panel = data.unsafe_offset(p * stride)
            prefetch(panel.unsafe_offset(k * PANEL * FLOAT_BYTES[format] + _BYTES_AHEAD))
            loaded[p] = float_row[format](panel, k)
        comptime for r in range(rows):
            var factor = Row(x[unsafe_offset=r * depth + k])
            comptime for p in range(panels):
                sums[r * panels + p] = mul_add(factor, loaded[p], sums[r * panels + p])
    comptime for i in range(rows * panels):
        var column = (first + i % panels) * PANEL
        var target = output.unsafe_offset(i // panels * weights.features + column)
        store_row(target, sums[i], weights.features - column)


@always_inline
def _integer_tile[
    format: Int, rows: Int, vnni: Bool
](weights: Weights, panel: Int, x: Floats, output: Floats):
    comptime steps = STEPS // PARTS[format]
    var totals = Array[Row, rows](fill=0)
    var blocks = weights.depth // BLOCK
    var data = weights.panel(panel)
    for index in range(blocks):
        var block = Block[format](data, index)
        var inputs = x.unsafe_offset(index * _ROUNDED)
        comptime for line in range(0, BLOCK_BYTES[format], 64):
            prefetch(block.data.unsafe_offset(_BYTES_AHEAD + line))
        comptime for part in range(PARTS[format]):
            var sums = Array[_Sums, rows](fill=0)
            comptime for step in range(part * steps, (part + 1) * steps):
                var pairs = block.pairs(step)
                comptime for r in range(rows):
                    var pair = _repeat_pair(inputs.unsafe_offset(r * blocks * _ROUNDED + step))
                    sums[r] = _add_pairs[vnni](sums[r], pairs, pair)
            var scale = block.scale(part)
            comptime for r in range(rows):
                var both = scale * inputs[unsafe_offset=r * blocks * _ROUNDED + STEPS]
                totals[r] = mul_add(sums[r].cast[DType.float32](), both, totals[r])
        comptime if HAS_MINIMUM[format]:
            var minimum = block.minimum()
            comptime for r in range(rows):
                var total = inputs[unsafe_offset=r * blocks * _ROUNDED + STEPS + 1]
                totals[r] = mul_add(minimum, Row(-total), totals[r])
    comptime for r in range(rows):
        var target = output.unsafe_offset(r * weights.features + panel * PANEL)
        store_row(target, totals[r], weights.features - panel * PANEL)


@no_inline
def _tile[format: Int, rows: Int](weights: Weights, first: Int, x: Floats, output: Floats):
    """Takes two panels."""
    comptime if format >= Q8_0:
        for panel in range(first, first + 2):
            if CompilationTarget.has_avx2() and weights.has_vnni:
                _integer_tile[format, rows, True](weights, panel, x, output)
            else:
                _integer_tile[format, rows, False](weights, panel, x, output)
    elif rows <= 2 or _IS_WIDE:
        _float_tile[format, rows, 2](weights, first, x, output)
    else:
        for panel in range(first, first + 2):
            _float_tile[format, rows, 1](weights, panel, x, output)


def multiply[
    format: Int
](launch: Launch, weights: Weights, source: Floats, rows: Int, output: Floats):
    comptime height = 8 if _IS_WIDE else (4 if format >= Q8_0 else 6)
    var x = source
    var stride = weights.depth
    comptime if format >= Q8_0:
        var blocks = weights.depth // BLOCK
        stride = blocks * _ROUNDED
        var buffer = shared_buffer[DType.float32](launch, rows * stride)
        if not buffer:
            return
        x = buffer.value()

        def round_row(row: Int) {imm}:
            for i in range(row * blocks, (row + 1) * blocks):
                _round_block(source.unsafe_offset(i * BLOCK), x.unsafe_offset(i * _ROUNDED))

        parallelize(round_row, rows, threads_for(rows * weights.depth))

    var couples = ceildiv(weights.features, 2 * PANEL)
    var threads = threads_for((rows + 3) * couples * weights.depth * 4)
    var shares = min(couples, threads * _TASKS_PER_THREAD)

    def run(task: Int) {imm}:
        var band, share = divmod(task, shares)
        var end = min(rows, (band + 1) * _BAND)
        for couple in range(share * couples // shares, (share + 1) * couples // shares):
            for row in range(band * _BAND, end, height):
                var inputs = x.unsafe_offset(row * stride)
                var target = output.unsafe_offset(row * weights.features)
                comptime for count in range(1, height + 1):
                    if min(end - row, height) == count:
                        _tile[format, count](weights, 2 * couple, inputs, target)

    parallelize(run, ceildiv(rows, _BAND) * shares, threads)
