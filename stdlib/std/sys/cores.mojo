"""The processors of the running machine."""

from std.collections.set import Set
from std.ffi.calls import external_call


def _usable_processors() -> List[Int]:
    var mask = Array[UInt8, 1024](fill=0)
    if external_call["sched_getaffinity", Int32](Int32(0), len(mask), mask.unsafe_ptr()) != 0:
        return [0]
    return [i for i in range(8 * len(mask)) if Int(mask[i // 8]) >> i % 8 & 1 != 0]


def num_logical_cores() -> Int:
    """Returns the number of hardware threads that this process may run on."""
    return len(_usable_processors())


def num_physical_cores() -> Int:
    """Returns the number of cores that this process may run on."""
    var cores = Set[String]()
    try:
        for i in _usable_processors():
            var path = String("/sys/devices/system/cpu/cpu", i, "/topology/thread_siblings_list")
            cores.add(open(path, "r").read())
    except:
        return num_logical_cores()
    return len(cores)


def num_performance_cores() -> Int:
    """Returns the number of physical cores. Efficiency cores are not told apart."""
    return num_physical_cores()
