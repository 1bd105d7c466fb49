"""Loops that the thread pool shares out."""

from std.ffi.calls import external_call
from std.memory.pointer import _Address

comptime _Opaque = _Address[NoneType]
comptime _Work = def(_Address[_Context], Int) thin abi("C") -> None


@fieldwise_init
struct _Context:
    var captures: _Opaque
    """What legacy closures capture. An entry point expects it first."""
    var closure: _Opaque


@always_inline
def _run_item[F: def(Int) -> None](context: _Address[_Context], item: Int):
    context[].closure.unsafe_bitcast[F]()[](item)


@always_inline
def _share[F: def(Int) -> None, //](closure: F, count: Int, max_workers: Int):
    var captures = __mlir_op.`kgen.captures`[function=_run_item[F], _type=_Opaque._mlir_type]()
    var work = __mlir_op.`kgen.entry_point`[function=_run_item[F], _type=_Work]()
    var context = _Context(
        _Opaque(mlir_value=captures), Pointer(to=closure)._untracked().unsafe_bitcast[NoneType]()
    )
    var address = Pointer(to=context)._untracked()
    if __is_run_in_comptime_interpreter:
        for item in range(count):
            work(address, item)
    else:
        external_call["fervor_parallel_for", NoneType](count, max_workers, work, address)
    _ = context^


@always_inline
def parallelize[F: def(Int) -> None, //](closure: F, num_work_items: Int):
    """Calls `closure(i)` for each item, on several threads, and returns when all have finished."""
    _share(closure, num_work_items, 0)


@always_inline
def parallelize[F: def(Int) -> None, //](closure: F, num_work_items: Int, num_workers: Int):
    """Does the same on at most `num_workers` threads, and on at least one."""
    _share(closure, num_work_items, max(num_workers, 1))


@always_inline
def parallelize[func: def(Int) capturing -> None](num_work_items: Int):
    """Does the same with a legacy closure."""
    parallelize[func](num_work_items, Int.MAX)


@always_inline
def parallelize[func: def(Int) capturing -> None](num_work_items: Int, num_workers: Int):
    """Does the same with a legacy closure, on at most `num_workers` threads."""

    @always_inline
    def forward(item: Int):
        func(item)

    parallelize(forward, num_work_items, num_workers)
