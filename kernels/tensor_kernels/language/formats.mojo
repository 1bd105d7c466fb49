"""How weights lie in a panel of 16 features. `fervor._src.llm.packing` writes these forms.

Floats are `[depth, 16]`. Integers come in blocks of 32 along the depth, as 16 steps that each hold
two neighbouring weights of every feature:

| Format | Before each 8 blocks | A block |
|---|---|---|
| Q8_0 | | 16 `float16` scales; a byte for each weight |
| Q4_0 | | 16 `float16` scales; nibbles |
| Q4_K | 16 `float16` scales, and 16 for the minima | 16 `uint8` scales and 16 minima; nibbles |
| Q6_K | 16 `float16` scales | 16 `int8` scales for each half; nibbles; the upper two bits |

A `uint16` holds the nibbles of four steps, or the upper bits of eight, from its low end.
"""

from std.memory import bitcast
from std.sys.info import CompilationTarget
from .interface import Bytes, Floats

comptime F32 = 0
comptime F16 = 1
comptime BF16 = 2
comptime Q8_0 = 3
comptime Q4_0 = 4
comptime Q4_K = 5
comptime Q6_K = 6
comptime FORMATS = 7

comptime PANEL = 16
comptime BLOCK = 32
comptime STEPS = BLOCK // 2
comptime Row = SIMD[DType.float32, PANEL]
comptime Pairs = SIMD[DType.int16, 2 * PANEL]

comptime FLOAT_BYTES[format: Int] = 4 if format == F32 else 2
comptime BLOCK_BYTES[format: Int] = 544 if format == Q8_0 else (416 if format == Q6_K else 288)
comptime PARTS[format: Int] = 2 if format == Q6_K else 1
"""The parts of a block that have scales of their own."""
comptime HAS_MINIMUM[format: Int] = format == Q4_0 or format == Q4_K

comptime _LACKS_HALVES = CompilationTarget.is_x86() and not CompilationTarget._has_feature["f16c"]()
"""There, a cast would call a function for each lane."""
comptime _HALF_TO_FLOAT = Float32(1 << 56) * Float32(1 << 56)
"""Makes up the difference between the biases of the two exponents."""


@always_inline
def _load[dtype: DType, width: Int](data: Bytes, offset: Int) -> SIMD[dtype, width]:
    return data.unsafe_offset(offset).unsafe_bitcast[Scalar[dtype]]().unsafe_load[width]()


@always_inline
def _row[dtype: DType](data: Bytes, offset: Int) -> Row:
    comptime if dtype == DType.float16 and _LACKS_HALVES:
        var bits = _load[DType.uint16, PANEL](data, offset).cast[DType.uint32]()
        var shifted = (bits & 0x7FFF) << 13
        var scaled = bitcast[DType.float32, PANEL](shifted) * _HALF_TO_FLOAT
        var finite = scaled.to_bits[DType.uint32]()
        var magnitude = (bits & 0x7C00).eq(0x7C00).select(shifted | 0x7F800000, finite)
        return bitcast[DType.float32, PANEL](magnitude | ((bits & 0x8000) << 16))
    else:
        return _load[dtype, PANEL](data, offset).cast[DType.float32]()


@always_inline
def float_row[format: Int](panel: Bytes, k: Int) -> Row:
    comptime if format == F32:
        return _row[DType.float32](panel, k * PANEL * 4)
    elif format == F16:
        return _row[DType.float16](panel, k * PANEL * 2)
    else:
        return _row[DType.bfloat16](panel, k * PANEL * 2)


@always_inline
def store_row(target: Floats, row: Row, count: Int):
    """Stores no more than `count` lanes."""
    if count >= PANEL:
        target.unsafe_store(row)
    else:
        for lane in range(count):
            target[unsafe_offset=lane] = row[lane]


struct Block[format: Int](TrivialRegisterPassable):
    """A weight is its integer times `scale`, less `minimum`."""

    var header: Bytes
    var data: Bytes

    @always_inline
    def __init__(out self, panel: Bytes, index: Int):
        comptime size = BLOCK_BYTES[Self.format]
        comptime header = 64 if Self.format == Q4_K else (32 if Self.format == Q6_K else 0)
        self.header = panel.unsafe_offset((index >> 3) * (header + 8 * size))
        self.data = panel.unsafe_offset(((index >> 3) + 1) * header + index * size)

    @always_inline
    def scale(self, part: Int) -> Row:
        comptime if Self.format == Q4_K:
            return _row[DType.float16](self.header, 0) * _row[DType.uint8](self.data, 0)
        elif Self.format == Q6_K:
            return _row[DType.float16](self.header, 0) * _row[DType.int8](self.data, part * PANEL)
        else:
            return _row[DType.float16](self.data, 0)

    @always_inline
    def minimum(self) -> Row:
        comptime if Self.format == Q4_K:
            return _row[DType.float16](self.header, 32) * _row[DType.uint8](self.data, PANEL)
        elif Self.format == Q4_0:
            return self.scale(0) * 8
        else:
            return 0

    @always_inline
    def pairs(self, step: Int) -> Pairs:
        comptime if Self.format == Q8_0:
            return _load[DType.int8, 2 * PANEL](self.data, 32 + 32 * step).cast[DType.int16]()
        else:
            var nibbles = _load[DType.uint16, 2 * PANEL](self.data, 32 + 64 * (step >> 2))
            var low = (nibbles >> UInt16(4 * (step & 3))) & 15
            comptime if Self.format == Q6_K:
                var upper = _load[DType.uint16, 2 * PANEL](self.data, 288 + 64 * (step >> 3))
                var high = (upper >> UInt16(2 * (step & 7))) & 3
                return (low | (high << 4)).cast[DType.int16]() - 32
            else:
                return low.cast[DType.int16]()


def unpack_feature[format: Int](panel: Bytes, lane: Int, depth: Int, target: Floats):
    comptime if format < Q8_0:
        for k in range(depth):
            target[unsafe_offset=k] = float_row[format](panel, k)[lane]
    else:
        for k in range(depth):
            var block = Block[format](panel, k // BLOCK)
            var whole = Float32(block.pairs(k % BLOCK // 2)[2 * lane + k % 2])
            var scale = block.scale(k % BLOCK * PARTS[format] // BLOCK)[lane]
            target[unsafe_offset=k] = whole * scale - block.minimum()[lane]
