# `reflect`, `reflect_fn` and source locations.
# RUN: %fervor -Werror %s
# RUN: %fervor -Werror -O0 %s

from std.reflection import call_location, reflect_fn, source_location
from std.testing import assert_equal, assert_true


@fieldwise_init
struct Record[T: Copyable & Deinitable](Copyable):
    var flag: Bool
    var value: Self.T


def test_shape() raises:
    comptime R = reflect[Record[Int32]]
    assert_equal(R.base_name(), "Record")
    assert_true(R.name().endswith("Record[SIMD[DType.int32, 1]]"), R.name())
    assert_equal(reflect[Int].name(), "SIMD[DType.int, 1]")
    assert_true(R.is_struct())
    assert_equal(String(R.field_count(), R.field_names()[1], R.field_index["value"]()), "2value1")
    assert_equal(R.field_offset[name="value"]() + R.field_offset[index=0](), 4)
    comptime assert R.field["value"].T == Int32 and R.field_at[0].T == Bool
    comptime assert R.field_types()[1] == Int32
    var x: R.field["value"].T = 3
    assert_equal(x + 1, 4)


def bump_all[T: AnyType](mut value: T):
    comptime if T == Int:
        rebind[Int](value) += 1
    elif reflect[T].base_name() == "Record":
        comptime for i in range(reflect[T].field_count()):
            bump_all(reflect[T].field_ref[i](value))


def test_recursive_walk() raises:
    var r = Record(True, Record(False, 1))
    bump_all(r)
    assert_equal(r.value.value, 2)


trait Dump:
    def dump(self) -> String:
        var text = String()
        comptime for i in range(reflect[Self].field_count()):
            comptime F = reflect[Self].field_types()[i]
            ref field = reflect[Self].field_ref[i](self)
            text += reflect[Self].field_names()[i] + "="
            comptime if conforms_to(F, Writable):
                text += String(field)
        return text


@fieldwise_init
struct Row(Dump):
    var id: Int
    var hidden: Record[Int]


def test_trait_default() raises:
    assert_equal(Row(1, {True, 1}).dump(), "id=1hidden=")


@inline(.always)
def caller_line() -> Int:
    return call_location().line()


def test_functions_and_locations() raises:
    assert_equal(reflect_fn[caller_line].display_name(), "caller_line")
    var here = source_location()
    assert_equal(caller_line(), here.line() + 1)
    assert_true(here.file_name().endswith(".mojo"))


def printed[T: AnyType](x: T) -> String:
    return String(rebind[downcast[T, Writable]](x))


def test_downcast() raises:
    assert_equal(printed(4), "4")


def main() raises:
    test_shape()
    test_recursive_walk()
    test_trait_default()
    test_functions_and_locations()
    test_downcast()
