"""Runs `matmul` on small whole numbers, whose sums are exact, and checks every result."""

from tensor_kernels.launch import Address, Launch
from tensor_kernels.matmul import Block, Operand, Result, matmul
from std.atomic import Atomic
from std.ffi import external_call
from std.os import abort
from std.sys import size_of

comptime PAGE = 1 << 16


@fieldwise_init
struct Layout(Equatable, TrivialRegisterPassable):
    var code: Int

    comptime ROWS = Self(0)
    comptime COLUMNS = Self(1)
    comptime COMPUTED = Self(2)
    comptime COMPUTED_TRANSPOSED = Self(3)
    comptime PADDED_ROWS_BACKWARDS = Self(4)
    comptime PADDED_COLUMNS_BACKWARDS = Self(5)
    comptime SCATTERED = Self(6)
    comptime REPEATED_ROW = Self(7)
    comptime REPEATED_COLUMN = Self(8)
    comptime COUNT = 9

    def strides(self, rows: Int, columns: Int) -> Tuple[Int, Int]:
        if self == Self.ROWS or self == Self.COMPUTED:
            return (columns, 1)
        if self == Self.COLUMNS or self == Self.COMPUTED_TRANSPOSED:
            return (1, rows)
        if self == Self.PADDED_ROWS_BACKWARDS:
            return (-columns - 3, 1)
        if self == Self.PADDED_COLUMNS_BACKWARDS:
            return (1, -rows - 5)
        if self == Self.SCATTERED:
            return (2 * columns + 1, -2)
        return (0, 1) if self == Self.REPEATED_ROW else (1, 0)


struct Fenced[dtype: DType]:
    """Elements that end where memory does, or start there."""

    var mapping: Int
    var bytes: Int
    var data: Address[Self.dtype]

    def __init__(out self, count: Int, at_end: Bool):
        var used = count * size_of[Self.dtype]()
        var open = (used // PAGE + 1) * PAGE
        self.bytes = open + 2 * PAGE
        comptime PRIVATE_ANONYMOUS = Int32(0x22)
        self.mapping = external_call["mmap", Int](
            0, self.bytes, Int32(0), PRIVATE_ANONYMOUS, Int32(-1), 0
        )
        _ = external_call["mprotect", Int32](self.mapping + PAGE, open, Int32(3))
        self.data = {unsafe_from_address=self.mapping + PAGE + (open - used if at_end else 0)}

    def __deinit__(deinit self):
        _ = external_call["munmap", Int32](self.mapping, self.bytes)


struct Matrices[dtype: DType]:
    var layout: Layout
    var rows: Int
    var columns: Int
    var row_stride: Int
    var column_stride: Int
    var batch_stride: Int
    var first: Int
    var memory: Fenced[Self.dtype]
    var filled: Atomic[Int]

    def __init__(out self, layout: Layout, batches: Int, rows: Int, columns: Int, at_end: Bool):
        self.layout, self.rows, self.columns = layout, rows, columns
        self.row_stride, self.column_stride = layout.strides(rows, columns)
        var down, across = (rows - 1) * self.row_stride, (columns - 1) * self.column_stride
        self.batch_stride = abs(down) + abs(across) + 1 if rows * columns else 0
        self.first = -min(down, 0) - min(across, 0)
        self.memory = {batches * self.batch_stride, at_end}
        self.filled = {0}
        var state = UInt64(rows * 31 + columns)
        for i in range(batches * self.batch_stride):
            state = state * 6364136223846793005 + 1442695040888963407
            self.memory.data[unsafe_offset=i] = (state >> 61).cast[Self.dtype]() - 3

    def element(self, batch: Int, row: Int, column: Int) -> Scalar[Self.dtype]:
        var offset = self.first + row * self.row_stride + column * self.column_stride
        return self.memory.data[unsafe_offset=batch * self.batch_stride + offset]


comptime LHS = 0
comptime RHS = 1
comptime RESULT = 2


def matrices[dtype: DType](launch: Launch, side: Int) -> ref[MutUntrackedOrigin] Matrices[dtype]:
    return launch.buffer[dtype](side).unsafe_bitcast[Matrices[dtype]]()[]


def batch_offset[dtype: DType, side: Int](launch: Launch, batch: Int) -> Int:
    return batch * matrices[dtype](launch, side).batch_stride


def check_block[dtype: DType](block: Block[dtype], rows: Int, columns: Int):
    if not 0 <= block.row < block.row + block.rows <= rows:
        abort("a block has the wrong rows")
    if not 0 <= block.column < block.column + block.columns <= columns:
        abort("a block has the wrong columns")


def fill[dtype: DType, side: Int](launch: Launch, block: Block[dtype]):
    ref source = matrices[dtype](launch, side)
    var is_transposed = source.layout == Layout.COMPUTED_TRANSPOSED
    if is_transposed:
        check_block(block, source.columns, source.rows)
    else:
        check_block(block, source.rows, source.columns)
    _ = source.filled.fetch_add(block.rows * block.columns)
    for i in range(block.rows):
        for j in range(block.columns):
            var row, column = block.row + i, block.column + j
            if is_transposed:
                swap(row, column)
            block.data.unsafe_store(i * block.stride + j, source.element(block.batch, row, column))


def finish[dtype: DType](launch: Launch, block: Block[dtype]):
    ref target = matrices[dtype](launch, RESULT)
    check_block(block, target.rows, target.columns)
    _ = target.filled.fetch_add(block.rows * block.columns)
    for i in range(block.rows):
        var start = (block.batch * target.rows + block.row + i) * target.columns + block.column
        for j in range(block.columns):
            target.memory.data.unsafe_store(start + j, block.data.unsafe_load(i * block.stride + j))


def operand[dtype: DType, //, side: Int](source: Matrices[dtype]) -> Operand[dtype]:
    if source.layout == Layout.COMPUTED or source.layout == Layout.COMPUTED_TRANSPOSED:
        return Operand[dtype](fill[dtype, side], source.layout == Layout.COMPUTED_TRANSPOSED)
    var data = source.memory.data.unsafe_offset(source.first)
    return Operand[dtype](data, source.row_stride, source.column_stride, batch_offset[dtype, side])


def report_failure(arguments: Int, code: Int32, text: Int, length: Int) abi("C"):
    print("failure", code)


def multiply[
    dtype: DType, //
](
    batches: Int,
    mut lhs: Matrices[dtype],
    mut rhs: Matrices[dtype],
    mut product: Matrices[dtype],
    has_epilogue: Bool,
):
    var buffers = [Int(Pointer(to=lhs)), Int(Pointer(to=rhs)), Int(Pointer(to=product))]
    var fail: def(Int, Int32, Int, Int) thin abi("C") -> None = report_failure
    var arguments = (Int(Pointer(to=buffers)), 0, fail)
    var address = Pointer(to=arguments)
    var launch = Pointer(to=address).unsafe_bitcast[Launch]()[]
    var result = Result[dtype](finish[dtype]) if has_epilogue else Result(product.memory.data)
    var m, n, k = lhs.rows, rhs.columns, lhs.columns
    matmul[dtype](launch, batches, m, n, k, operand[LHS](lhs), operand[RHS](rhs), result)
    _ = buffers^, arguments^


def check[
    dtype: DType
](shape: Tuple[Int, Int, Int, Int], left: Layout, right: Layout, variant: Int) raises:
    """Takes `(batches, m, n, k)`. The bits of `variant` choose the epilogue and the fences."""
    var batches, m, n, k = shape
    var has_epilogue, at_end = variant & 1 != 0, variant & 6 != 0
    var lhs = Matrices[dtype](left, batches, m, k, at_end)
    var rhs = Matrices[dtype](right, batches, k, n, at_end)
    var product = Matrices[dtype](Layout.ROWS, batches, m, n, at_end)
    multiply(batches, lhs, rhs, product, has_epilogue)

    var name = String(t"{dtype} {shape}, layouts {left.code} and {right.code}, variant {variant}")
    if has_epilogue and product.filled.load() != batches * m * n:
        raise Error(name, ": the epilogue saw ", product.filled.load(), " elements")
    if lhs.filled.load() > batches * m * k or rhs.filled.load() > batches * k * n:
        raise Error(name, ": an element was computed twice")
    # Comparing `product @ weights` with `lhs @ (rhs @ weights)` takes only quadratic time.
    for batch in range(batches):
        var weighted = List[Float64](length=k, fill=0)
        for inner in range(k):
            for column in range(n):
                weighted[inner] += Float64(rhs.element(batch, inner, column)) * weight(column)
        for row in range(m):
            var difference = 0.0
            for inner in range(k):
                difference += Float64(lhs.element(batch, row, inner)) * weighted[inner]
            for column in range(n):
                difference -= Float64(product.element(batch, row, column)) * weight(column)
            if difference != 0:
                raise Error(name, ": row ", row, " of batch ", batch, " is wrong")


def weight(column: Int) -> Float64:
    return Float64(column * 7919 % 10007 + 1)
