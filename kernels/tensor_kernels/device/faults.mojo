"""How a thread tells the host of an index out of range. The first to claim the report fills it."""

from std.atomic import Atomic, Ordering
from std.ffi import external_call
from std.os import abort
from std.utils.index import IndexList
from ..launch import FOR_DEVICE, Address, Launch
from .grid import _REPORT

comptime _Report = Address[DType.int64]

# Its first word is one of these, or zero. `runtime/api/DeviceRun.cpp` makes room for the rest.
comptime _INDEX = 1
comptime _ACCESS = 2
comptime _AXIS = 3


@always_inline
def watch(launch: Launch) -> Int:
    """Returns the report's address. The run then ends by waiting, in order to read it."""
    return external_call["fervor_run_report", Int](launch, _explain)


@always_inline
def report_of(launch: Launch) -> Int:
    """Returns the same address, on the device."""
    return launch._arguments[].context[unsafe_offset=_REPORT]


@always_inline
def ignore(launch: Launch):
    """Keeps the calling thread from reporting any more."""
    launch._arguments[].context[unsafe_offset=_REPORT] = 0


def _explain(launch: Launch, report: _Report) abi("C"):
    var kind = report[]
    var first = report[unsafe_offset=1]
    var second = Int(report[unsafe_offset=2])
    var rest = report.unsafe_offset(3)
    if kind == _INDEX:
        external_call["fervor_report_index", NoneType](launch, first, rest[] != 0, second)
    elif kind == _AXIS:
        external_call["fervor_report_axis", NoneType](launch, Int(first), second)
    else:
        external_call["fervor_report_access", NoneType](
            launch, rest, rest.unsafe_offset(second), second, Int(first)
        )


@always_inline
def _claim(address: Int, kind: Int32, first: Int, second: Int) -> Bool:
    comptime if not FOR_DEVICE:
        # A graph on the CPU has no report, but there a kernel's abort fails the run.
        abort("a kernel used an index or an axis that its tensor does not have")
    var report = _Report(unsafe_from_address=address)
    var expected = Int32(0)
    if address == 0 or not Atomic[Int32].compare_exchange[
        success_ordering=Ordering.RELAXED, failure_ordering=Ordering.RELAXED
    ](report.unsafe_bitcast[Int32](), expected, kind):
        return False
    report[unsafe_offset=1] = Int64(first)
    report[unsafe_offset=2] = Int64(second)
    return True


@always_inline
def note_index(report: Int, index: Int64, is_signed: Bool, size: Int):
    if _claim(report, _INDEX, Int(index), size):
        _Report(unsafe_from_address=report)[unsafe_offset=3] = Int64(Int(is_signed))


@always_inline
def note_axis(report: Int, axis: Int, rank: Int):
    _ = _claim(report, _AXIS, axis, rank)


@always_inline
def note_access[
    rank: Int, //
](report: Int, index: IndexList[rank], shape: IndexList[rank], width: Int):
    if _claim(report, _ACCESS, width, rank):
        var rest = _Report(unsafe_from_address=report).unsafe_offset(3)
        comptime for axis in range(rank):
            rest[unsafe_offset=axis] = Int64(index[axis])
            rest[unsafe_offset=rank + axis] = Int64(shape[axis])
