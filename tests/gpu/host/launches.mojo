# RUN: %on_each_device %fervor %s
from std.builtin.device_passable import DevicePassable, DeviceTypeEncoder
from std.gpu.host import DeviceBuffer, DeviceContext, Dim
from std.sys import has_accelerator
from std.testing import TestSuite, assert_equal, assert_raises, assert_true

comptime Cells = Pointer[Int64, MutUnsafeAnyOrigin]


def zeros(ctx: DeviceContext, count: Int) raises -> DeviceBuffer[DType.int64]:
    var buffer = ctx.enqueue_create_buffer[DType.int64](count)
    buffer.enqueue_fill(0)
    return buffer


def add(cell: Cells, amount: Int64):
    cell[] += amount


def nothing():
    pass


def mixed(a: Int8, cells: Cells, b: Bool, c: SIMD[DType.float32, 4], d: Int16, e: Float64):
    cells[] = Int64(a) + Int64(b) * 10 + Int64(c[3]) * 100 + Int64(d) * 1000 + Int64(e) * 10000


def test_arguments_of_every_alignment() raises:
    var ctx = DeviceContext()
    var cell = zeros(ctx, 1)
    var lanes = SIMD[DType.float32, 4](0, 0, 0, 3)
    ctx.enqueue_function[mixed](
        Int8(2), cell, True, lanes, Int16(4), Float64(5), grid_dim=1, block_dim=1
    )
    ctx.enqueue_function[nothing](grid_dim=(2, 1), block_dim=Dim(2, 2, 2))
    assert_equal(String(cell), "DeviceBuffer([54312])")


def read_from(
    cell: Cells,
    source: Pointer[Int64, ImmUnsafeAnyOrigin],
    extra: Optional[Pointer[Int64, ImmUnsafeAnyOrigin]],
):
    cell[] += source[] + (extra.value()[] if extra else 100)


def test_pointers_may_lose_write_access() raises:
    var ctx = DeviceContext()
    var cell = zeros(ctx, 1)
    var three = zeros(ctx, 1)
    three.enqueue_fill(3)
    ctx.enqueue_function[read_from](cell, three, Optional[Cells](), grid_dim=1, block_dim=1)
    var some = Optional(three.unsafe_ptr())
    ctx.enqueue_function[read_from](cell.unsafe_ptr(), three, some, grid_dim=1, block_dim=1)
    assert_equal(String(cell), "DeviceBuffer([109])")


@fieldwise_init
struct Slot(TrivialRegisterPassable):
    var index: Int32
    var cells: Cells


@fieldwise_init
struct NamedSlot(DevicePassable):
    comptime device_type: AnyType = Slot

    var name: String
    var buffer: DeviceBuffer[DType.int64]

    def _to_device_type(self, mut encoder: Some[DeviceTypeEncoder], target: MutOpaquePointer[_]):
        encoder.encode(Slot(Int32(self.name.byte_length()), self.buffer.unsafe_ptr()), target)

    @staticmethod
    def get_type_name() -> String:
        return "NamedSlot"


def mark(slot: Slot):
    slot.cells[unsafe_offset=slot.index] = 1


def test_structs() raises:
    var ctx = DeviceContext()
    var cells = zeros(ctx, 3)
    ctx.enqueue_function[mark](NamedSlot("ab", cells), grid_dim=1, block_dim=1)
    ctx.enqueue_function[mark](Slot(0, cells.unsafe_ptr()), grid_dim=1, block_dim=1)
    assert_equal(String(cells), "DeviceBuffer([1, 0, 1])")


def test_every_spelling() raises:
    var ctx = DeviceContext()
    var cell = zeros(ctx, 1)
    var one = Int64(1)
    ctx.enqueue_function[add, add](cell, one, grid_dim=1, block_dim=1)
    ctx.enqueue_function_checked[add, add](cell, one, grid_dim=1, block_dim=1)
    ctx.enqueue_function_experimental[add](cell, one, grid_dim=1, block_dim=1)
    ctx.enqueue_function_unchecked[add](cell, UInt64(1), grid_dim=1, block_dim=1)
    var compiled = ctx.compile_function[add]()
    ctx.enqueue_function(compiled, cell, one, grid_dim=1, block_dim=1)
    var checked = ctx.compile_function_checked[add, add]()
    ctx.enqueue_function_checked(checked, cell, one, grid_dim=1, block_dim=1)
    var experimental = ctx.compile_function_experimental[add]()
    ctx.enqueue_function_experimental(experimental, cell, one, grid_dim=1, block_dim=1)
    var unchecked = ctx.compile_function_unchecked[add]()
    ctx.enqueue_function_unchecked(unchecked, cell, 1, grid_dim=UInt32(1), block_dim=(1, 1, 1))
    assert_equal(String(cell), "DeviceBuffer([8])")


def test_a_nested_kernel() raises:
    def set_to[value: Int64](cell: Cells):
        cell[] = value

    with DeviceContext() as ctx:
        var cell = zeros(ctx, 1)
        ctx.enqueue_function[set_to[6]](cell, grid_dim=1, block_dim=1)
        assert_equal(String(cell), "DeviceBuffer([6])")


def test_impossible_sizes() raises:
    var ctx = DeviceContext()
    var cell = zeros(ctx, 1)

    def launch(grid: Dim, block: Dim) raises {imm}:
        ctx.enqueue_function[add](cell, Int64(1), grid_dim=grid, block_dim=block)

    with assert_raises(contains=String(t"has at most {ctx.max_threads_per_block()} threads")):
        launch(1, (64, 64))
    with assert_raises(contains="has at most"):
        launch(1, (1 << 32, 1 << 32))
    with assert_raises(contains="a block needs at least one thread"):
        launch(1, 0)
    with assert_raises(contains="grid_dim=(1, -1, 1) and block_dim=(1, 1, 1): a grid cannot"):
        launch((1, -1), 1)
    with assert_raises(contains="blocks"):
        launch(1 << 32, 1)
    launch(0, 1)
    launch(1, 1)
    assert_equal(String(cell), "DeviceBuffer([1])")


def test_buffers_outlive_queued_work() raises:
    var ctx = DeviceContext()
    var stream = ctx.create_stream()
    var total = zeros(ctx, 1)
    for i in range(200):
        var temporary = ctx.enqueue_create_buffer[DType.int64](1 << 14)
        temporary.enqueue_fill(Int64(i))
        stream.enqueue_wait_for(ctx)
        stream.enqueue_function[read_from](
            total, temporary.unsafe_ptr(), Optional[Cells](), grid_dim=1, block_dim=1
        )
    ctx.enqueue_wait_for(stream)
    assert_equal(String(total), "DeviceBuffer([39900])")


def test_devices() raises:
    comptime assert has_accelerator()
    var ctx = DeviceContext()
    assert_true(ctx.name() and ctx.total_memory() > 0 and ctx.compute_units() > 0)
    assert_true(ctx.max_shared_memory_per_block() >= 32 << 10)
    var count = DeviceContext.number_of_devices()
    with assert_raises(contains=String(t"there is no {ctx.api()} device {count}")):
        _ = DeviceContext(count)
    with assert_raises(contains="there is no plugin for the device 'metal'"):
        _ = DeviceContext(api="metal")
    if ctx.api() != "cpu":
        var foreign = zeros(DeviceContext(api="cpu"), 1)
        with assert_raises(contains="cannot take a buffer of cpu:0"):
            ctx.enqueue_function[add](foreign, Int64(1), grid_dim=1, block_dim=1)


def main() raises:
    TestSuite.discover_tests[__functions_in_module()]().run()
