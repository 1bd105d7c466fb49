"""Cuts loops into tasks for the thread pool. This is compiled ahead, through `precompiled.mojo`.

A cost is in instructions, as if each worked on 16 elements.
"""

from std.algorithm import parallelize
from std.math import ceildiv
from std.runtime.asyncrt import parallelism_level
from .launch import _Opaque

comptime MAX_PARTS = 64
comptime _MIN_TASK_COST = 150_000
"""A few microseconds, which is several times what it takes to hand a task to another thread."""
comptime _ROW_COST = 100
comptime _TASKS_PER_THREAD = 4
"""More than one, so that a thread that is held up does not hold up the rest."""
comptime STRIP_COLUMNS = 16
"""A kernel with strips has no wider vector than this."""
comptime STRIP_HEIGHT = 64

comptime TaskFunction = def(_Opaque, Int, Int, Int, Int) thin abi("C") -> None
"""Takes the task, a range of rows, and a range of columns."""


@fieldwise_init
struct Task:
    var captures: _Opaque
    """What legacy closures capture. An entry point expects it first."""
    var closure: _Opaque
    var work: TaskFunction
    var strip_columns: Int
    """If not zero, the work comes in parts of at most so many, and of `STRIP_HEIGHT` rows."""

    def run(self, first: Int, last: Int, begin: Int, end: Int):
        var address = Pointer(to=self)._untracked().unsafe_bitcast[NoneType]()
        if self.strip_columns == 0:
            return self.work(address, first, last, begin, end)
        for row in range(first, last, STRIP_HEIGHT):
            for column in range(begin, end, self.strip_columns):
                var stop = min(column + self.strip_columns, end)
                self.work(address, row, min(row + STRIP_HEIGHT, last), column, stop)


def _worthwhile_tasks(work: Float64, most: Int) -> Int:
    return max(Int(min(work / _MIN_TASK_COST, Float64(most))), 1)


def share_rows(count: Int, columns: Int, granule: Int, cost: Int, task: Task):
    if count == 0 or columns == 0:
        return
    var total = Float64(count) * (Float64(columns) * Float64(cost) + _ROW_COST)
    if total < 2 * _MIN_TASK_COST or (count == 1 and columns <= granule):
        return task.run(0, count, 0, columns)
    var tasks = _worthwhile_tasks(total, parallelism_level() * _TASKS_PER_THREAD)
    var height = ceildiv(count, tasks)
    var bands = ceildiv(count, height)
    var length = ceildiv(ceildiv(columns, granule), max(tasks // count, 1)) * granule
    var pieces = ceildiv(columns, length)

    def run(item: Int) {imm}:
        var first = item // pieces * height
        var begin = item % pieces * length
        task.run(first, min(first + height, count), begin, min(begin + length, columns))

    parallelize(run, bands * pieces)


def part_length(size: Int, granule: Int, cost: Int) -> Int:
    """Returns the length of each part of a reduction, of which there are at most `MAX_PARTS`."""
    var parts = _worthwhile_tasks(Float64(size) * Float64(cost), MAX_PARTS)
    return max(ceildiv(ceildiv(size, granule), parts), 1) * granule
