# The C convention, inline MLIR and function decorators.
# RUN: %fervor -Werror %s
# RUN: %fervor -Werror -O0 %s

from std.ffi import OwnedDLHandle, c_int, c_long, c_size_t, external_call
from std.testing import assert_equal, assert_false, assert_raises, assert_true


@fieldwise_init
struct Division(TrivialRegisterPassable):
    var quotient: c_int
    var remainder: c_int


def compare(a: Pointer[Int32, ImmUntrackedOrigin], b: Pointer[Int32, ImmUntrackedOrigin]) abi("C") -> c_int:
    return a[] - b[]


def test_calls_into_libc() raises:
    var d = external_call["div", Division](c_int(17), c_int(5))
    assert_equal(d.quotient * 10 + d.remainder, 32)
    assert_equal(external_call["strlen", c_size_t]("four".unsafe_ptr()), 4)
    var buffer = Array[UInt8, 16](fill=0)
    var n = external_call["snprintf", c_int, num_fixed_args=3](buffer.unsafe_ptr(), c_size_t(16), "%d %.1f".unsafe_ptr(), c_int(7), Float64(2.5))
    assert_equal(Int(n) + Int(buffer[4]), 5 + ord("5"))
    var xs: List[Int32] = [3, 1, 2]
    external_call["qsort", NoneType](xs.unsafe_ptr(), c_size_t(3), c_size_t(4), compare)
    assert_equal(xs[0] * 100 + xs[1] * 10 + xs[2], 123)
    comptime if False:
        external_call["no_such_symbol", NoneType]()


@fieldwise_init
struct Wide(TrivialRegisterPassable):
    var a: Float64
    var b: Int
    var c: Int


@export("language_test_sum")
def sum(w: Wide) abi("C") -> Wide:
    return {w.a, w.b + w.c, 0}


def test_c_function_pointers() raises:
    var f: def(Wide) thin abi("C") -> Wide = sum
    assert_equal(f({1, 2, 3}).b, 5)
    var g: def(Int) thin abi("C") -> Int = lambda (n: Int) abi("C") -> Int: n + 1
    assert_equal(g(1), 2)


def test_loading_a_library() raises:
    with assert_raises():
        _ = OwnedDLHandle("no-such-library.so")
    var library = OwnedDLHandle("libm.so.6")
    assert_equal(library.get_function[Float64]("cos")(Float64(0)), 1)


def test_index_dialect() raises:
    var a: __mlir_type.index = __mlir_attr.`40 : index`
    var sum = __mlir_op.`index.add`(a, __mlir_attr.`2 : index`)
    assert_equal(Int(mlir_value=sum), 42)
    var five = __mlir_op.`index.constant`[_properties = __mlir_attr.`{value = 5 : index}`]()
    var product = __mlir_op.`llvm.mul`[
        _properties = __mlir_attr.`{overflowFlags = #llvm.overflow<nsw>}`
    ](five, sum)
    assert_equal(Int(mlir_value=product), 210)
    assert_equal(Int(mlir_value=__mlir_op[`index.sub %{product}, %{five}`]), 205)
    assert_equal(Bool(__mlir_op.`index.castu`[_type = __mlir_type.i1](product)), False)
    var less = __mlir_op.`index.cmp`[pred = __mlir_attr.`#index<cmp_predicate slt>`](a, sum)
    assert_true(Bool(mlir_value=less))


def test_pop_dialect() raises:
    var v = SIMD[.int32, 2](1, 2)
    var sum = __mlir_op.`pop.add`(v._mlir_value, v._mlir_value)
    assert_equal(SIMD[.int32, 2](mlir_value=sum)[1], 4)


@inline(level)
def leveled[level: InlineLevel]() -> Int:
    return 1


@always_inline("nodebug")
def hidden() -> Int:
    return 2


@no_inline
@doc_hidden
def apart() -> Int:
    return 4


@always_inline("builtin")
def next_up(n: Int) -> Int:
    return n + 1


@inline(.automatic)
def longer[n: Int]() -> Array[Int, next_up(n)]:
    return Array[Int, n + 1](fill=0)


@unavailable("not here")
def missing() -> Int: ...


def test_inlining_decorators() raises:
    assert_equal(leveled[.never]() + leveled[.always]() + hidden() + apart() + len(longer[1]()), 10)


@fieldwise_init
struct Only[T: AnyType]:
    @__allow_legacy_custom_self_type
    def ints(self: Only[Int]) -> Int:
        return 1


def test_custom_self_type() raises:
    assert_equal(Only[Int]().ints(), 1)


def test_prelude_names() raises:
    comptime Numbers = Tuple[Int256, UInt256, Byte, Float16, BFloat16, Codepoint, Slice, AddressSpace]
    comptime Views = Tuple[MutSpan[Int, MutUntrackedOrigin], ImmSpan[Int, ImmStaticOrigin], MutPointer[Int, MutUnsafeAnyOrigin], ImmPointer[Int, ImmUnsafeAnyOrigin], MutOpaquePointer[MutUntrackedOrigin], OpaquePointer[ImmUntrackedOrigin], OptionalPointer[Int, MutUntrackedOrigin]]
    comptime Traits = Boolable & Intable & Indexer & Floatable & Absable & Roundable & KeyElement
    assert_true(conforms_to(Int, Traits))
    assert_false(conforms_to(Numbers, Identifiable) or conforms_to(Views, IterableOwned) or conforms_to(Views, IntableRaising))
    var it = iter(range(3))
    assert_equal(String(next(it), pow(2, 3), round(2.5), chr(65), bin(2), oct(8), atol("1"), atof("1.5"), repr("a"), any([False]), all([True])), "082.0A0b100o1011.5'a'FalseTrue")


def test_file_names_in_the_prelude() raises:
    with assert_raises():
        var f: FileHandle = open("no/such/file", "r")
        f.close()


def test_spliced_types() raises:
    comptime n = 2
    comptime Raw = __mlir_type[`!kgen.simd<`, n, `, `, DType.int8, `>`]
    var raw: Raw = SIMD[.int8, 2](3, 4)._mlir_value
    var copy = raw
    assert_equal(SIMD[.int8, 2](mlir_value=raw) + SIMD[.int8, 2](mlir_value=copy), SIMD[.int8, 2](6, 8))


struct Spaced:
    var n: Int

    def __init__(out[_] self):
        self.n = 1


def read_in[space: AddressSpace](ref[_, space] n: Int) -> Int:
    return n


def read_anywhere(ref[_, _] n: Int) -> Int:
    return n


def test_address_spaces() raises:
    var s = Spaced()
    assert_equal(read_in(s.n) + read_anywhere(s.n), 2)


@__llvm_metadata(`nvvm.maxntid`=256)
def annotated() -> Int:
    return 1


def test_metadata() raises:
    assert_equal(annotated(), 1)


def filled_by_hand() -> Int:
    var pair: Tuple[Int, Int]
    __mlir_op.`lit.ownership.mark_initialized`(__get_mvalue_as_litref(pair))
    pair[0] = 1
    pair[1] = 2
    return pair[0] + pair[1]


def test_mark_initialized() raises:
    assert_equal(filled_by_hand(), 3)


def main() raises:
    test_calls_into_libc()
    test_c_function_pointers()
    test_loading_a_library()
    test_index_dialect()
    test_pop_dialect()
    test_inlining_decorators()
    test_custom_self_type()
    test_prelude_names()
    test_file_names_in_the_prelude()
    test_spliced_types()
    test_address_spaces()
    test_metadata()
    test_mark_initialized()
