# RUN: %fervor build --emit llvm %s | FileCheck %s
# RUN: not %fervor build --emit llvm -D ORDERING %s 2>&1 | FileCheck %s --check-prefix=ORDERING
# RUN: not %fervor build --emit llvm -D COMBINE %s 2>&1 | FileCheck %s --check-prefix=COMBINE

from std.atomic import Atomic, Ordering, fence
from std.sys import is_defined


# CHECK-LABEL: @each_operation
# CHECK: load atomic i32, {{.*}} acquire
# CHECK: store atomic i32 {{.*}} release
# CHECK: atomicrmw add {{.*}} monotonic
# CHECK: atomicrmw umax {{.*}} seq_cst
# CHECK: cmpxchg {{.*}} acq_rel monotonic
# CHECK: fence seq_cst
# CHECK-NOT: pthread
@export
def each_operation(address: Pointer[UInt32, MutUntrackedOrigin]) abi("C") -> Bool:
    comptime Word = Atomic[UInt32]
    var value = Word.load[ordering=Ordering.ACQUIRE](address)
    Word.store[ordering=Ordering.RELEASE](address, 1)
    value += Word.fetch_add[ordering=Ordering.RELAXED](address, 2)
    Word.max(address, 7)
    var stored = Word.compare_exchange[
        success_ordering=Ordering.ACQUIRE_RELEASE, failure_ordering=Ordering.RELAXED
    ](address, value, 3)
    fence()

    comptime if is_defined["ORDERING"]():
        # ORDERING: error: 'pop.atomic.store' op cannot have the ordering 3
        __mlir_op.`pop.atomic.store`[ordering=3](value._mlir_value, address._mlir_value)
    comptime if is_defined["COMBINE"]():
        # COMBINE: error: 'pop.atomic.update' op has no operation "mul" for ui32
        _ = __mlir_op.`pop.atomic.update`[combine="mul", ordering=2](
            value._mlir_value, address._mlir_value
        )
    return stored
