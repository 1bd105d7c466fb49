"""Reductions along rows. A team of threads shares a row, and several teams a long one."""

from std.bit import log2_ceil
from std.builtin._device import _ON_OPENCL
from std.gpu import WARP_SIZE, barrier, block_idx, thread_idx
from std.gpu.primitives import warp
from std.memory.alloc import stack_allocation
from ..lanes import ONE
from ..launch import Address, Launch
from ..loops import Combine, combine
from . import faults
from .grid import THREADS, Grid, covering, quotient, scratch_of, stage_of

comptime _BLOCK_SHIFT = 8
"""`THREADS` is 2 to this power."""
comptime _LINE_SHIFT = 5
"""2 to this power of neighbouring threads should read neighbouring elements."""
comptime _GROUP = 16
"""Through shared memory, a team combines in two rounds of up to this many values."""
comptime _BLOCKS_THAT_FILL = 512
"""Rows are cut into parts until a launch has this many blocks."""
comptime _FEWEST_STEPS = 32
comptime _MOST_STEPS = 2048
"""Of one thread in one part. The upper bound keeps the error of a long sum small."""
comptime _MOST_PARTS = 1024


struct Teams(TrivialRegisterPassable):
    """How rows are shared out. It depends on the sizes alone, and so does the order of a sum."""

    var rows: Int
    var length: Int
    var across: Bool
    """Whether neighbouring rows are neighbours in memory, and so go to neighbouring threads."""
    var shift: Int
    """A team has 2 to this power of threads."""
    var blocks: Int
    """For one part of every row."""
    var parts: Int

    @always_inline
    def __init__(out self, rows: Int, length: Int, across: Bool):
        self.rows = rows
        self.length = length
        self.across = across
        var whole = log2_ceil(length)
        if across:
            self.shift = (whole - 4).clamp(0, _BLOCK_SHIFT - log2_ceil(rows)._min(_LINE_SHIFT))
        else:
            self.shift = (whole - 3).clamp(whole._min(_LINE_SHIFT), _BLOCK_SHIFT)
        self.blocks = (rows + (THREADS >> self.shift) - 1) >> (_BLOCK_SHIFT - self.shift)
        var steps = length >> self.shift
        var wanted = covering(_BLOCKS_THAT_FILL, self.blocks._max(1))
        wanted = wanted._max(covering(steps, _MOST_STEPS))._min(covering(steps, _FEWEST_STEPS))
        self.parts = wanted.clamp(1, _MOST_PARTS)

    @always_inline
    def run(self, var grid: Grid, reductions: Int, ends_in_sweep: Bool = True):
        """Where rows have parts, each reduction is a stage, and what follows them another."""
        if self.parts > 1:
            grid.reserve(8 * reductions * self.rows * self.parts)
            for stage in range(reductions):
                grid.run(self.blocks * self.parts, stage)
        grid.run(self.blocks * self.parts if ends_in_sweep else self.blocks, reductions)


struct Team(TrivialRegisterPassable):
    """One thread's place among `Teams`. Every thread of a block must make the same calls."""

    var row: Int
    """A thread beyond the last row has that row, and no elements of it."""
    var leads: Bool
    """Whether this thread stores what belongs to the whole row."""
    var lane: Int
    var part: Int
    var steps: Int
    """In a part, each as long as the team."""
    var begin: Int
    var end: Int
    var _teams: Teams
    var _launch: Launch
    var _is_active: Bool
    var _shared: Address[DType.int64]
    var _first: Int
    """The team's lane `i` is the block's thread `_first + i * _spacing`."""
    var _spacing: Int

    @always_inline
    def __init__(out self, launch: Launch, teams: Teams):
        self._teams = teams
        self._launch = launch
        self._shared = stack_allocation[THREADS, Int64, 8, AddressSpace.SHARED]()._untracked()
        var thread = thread_idx.x
        var teams_shift = _BLOCK_SHIFT - teams.shift
        var team = thread & ((1 << teams_shift) - 1) if teams.across else thread >> teams.shift
        self.lane = thread >> teams_shift if teams.across else thread & ((1 << teams.shift) - 1)
        self._first = team if teams.across else team << teams.shift
        self._spacing = 1 << teams_shift if teams.across else 1

        self.part = 0 if teams.parts == 1 else quotient(block_idx.x, teams.blocks)
        var block = block_idx.x - self.part * teams.blocks
        var row = (block << teams_shift) + team
        self._is_active = row < teams.rows
        self.row = row._min(teams.rows - 1)
        self.leads = self._is_active & (self.lane == 0) & (self.part == 0)
        self.steps = covering((teams.length + (1 << teams.shift) - 1) >> teams.shift, teams.parts)
        self.begin = (self.part * self.steps) << teams.shift
        self.end = (self.begin + (self.steps << teams.shift))._min(teams.length)
        if not self._is_active:
            self.end = 0
            faults.ignore(launch)

    @always_inline
    def size(self) -> Int:
        return 1 << self._teams.shift

    @always_inline
    def ends_with(self, reduction: Int) -> Bool:
        """Whether this stage has only made the parts of that reduction."""
        return (self._teams.parts > 1) & (stage_of(self._launch) == reduction)

    @always_inline
    def sweep[F: def(Int) -> None](self, body: F):
        """Calls `body(index)` for this thread's elements, which are the same in each pass."""
        var index = self.begin + self.lane
        while index < self.end:
            body(index)
            index += self.size()

    @always_inline
    def reduce[
        dtype: DType,
        F: def(Int) -> Scalar[dtype],
        //,
        function: Combine,
        across: Bool,
        is_last: Bool,
    ](mut self, reduction: Int, identity: Scalar[dtype], term: F) -> Scalar[dtype]:
        """Combines `term(index)` over the row, unless the stage ends here or has ended.

        Then what follows gets a value of no use, and has no effect. It does not return instead,
        since PoCL can run a branch wrongly if only one side leads to a barrier.
        """
        var parts = self._teams.parts
        var total = identity
        if (parts == 1) | (stage_of(self._launch) <= reduction):
            total = self.own_terms[function](identity, term)
        else:
            total = self.own_parts[function](reduction, identity, parts)
        total = self.combined[function, across, is_last](total)
        if self.ends_with(reduction):
            self.keep_part(reduction, total)
            self.end = 0
            self.leads = False
            faults.ignore(self._launch)
        return total

    @always_inline
    def own_terms[
        dtype: DType, F: def(Int) -> Scalar[dtype], //, function: Combine
    ](self, var total: Scalar[dtype], term: F) -> Scalar[dtype]:
        var index = self.begin + self.lane
        while index < self.end:
            total = combine[function](total, term(index))
            index += self.size()
        return total

    @always_inline
    def _parts_of[dtype: DType](self, reduction: Int) -> Address[dtype]:
        var offset = (reduction * self._teams.rows + self.row) * self._teams.parts
        var start = scratch_of[DType.int64](self._launch).unsafe_offset(offset)
        return start.unsafe_bitcast[Scalar[dtype]]()

    @always_inline
    def keep_part[dtype: DType, //](self, reduction: Int, total: Scalar[dtype]):
        if self._is_active & (self.lane == 0):
            ONE.store(self._parts_of[dtype](reduction), self.part, total)

    @always_inline
    def own_parts[
        dtype: DType, //, function: Combine
    ](self, reduction: Int, var total: Scalar[dtype], count: Int) -> Scalar[dtype]:
        """Combines this thread's share of the first `count` parts that an earlier stage kept."""
        var part = self.lane
        while part < count:
            total = combine[function](total, ONE.load(self._parts_of[dtype](reduction), part))
            part += self.size()
        return total

    @always_inline
    def _put[dtype: DType, //](self, value: Scalar[dtype]):
        ONE.store(self._shared.unsafe_bitcast[Scalar[dtype]](), thread_idx.x, value)

    @always_inline
    def _fold[
        dtype: DType, //, function: Combine
    ](self, var total: Scalar[dtype], begin: Int, end: Int, step: Int) -> Scalar[dtype]:
        """Combines what a range of lanes have put."""
        var lane = begin
        while lane < end:
            total = combine[function](total, self._get[dtype](lane))
            lane += step
        return total

    @always_inline
    def _get[dtype: DType](self, lane: Int) -> Scalar[dtype]:
        var slots = self._shared.unsafe_bitcast[Scalar[dtype]]()
        return ONE.load(slots, self._first + lane * self._spacing)

    @always_inline
    def combined[
        dtype: DType, //, function: Combine, across: Bool, is_last: Bool = False
    ](self, var value: Scalar[dtype]) -> Scalar[dtype]:
        """Returns the combination of the whole team's values, to each of its threads.

        Unless it `is_last`, it leaves the shared memory free for the next.
        """
        var size = self.size()
        # On OpenCL, a shuffle is itself a trip through shared memory.
        comptime if across or _ON_OPENCL:
            self._put(value)
            barrier()
            if self.lane < _GROUP:
                self._put(self._fold[function](value, self.lane + _GROUP, size, _GROUP))
            barrier()
            value = self._fold[function](self._get[dtype](0), 1, size._min(_GROUP), 1)
            comptime if not is_last:
                barrier()
        else:
            var distance = 1
            while distance < size._min(WARP_SIZE):
                value = combine[function](value, warp.shuffle_xor(value, distance))
                distance *= 2
            if size > WARP_SIZE:
                self._put(value)
                barrier()
                value = self._fold[function](self._get[dtype](0), WARP_SIZE, size, WARP_SIZE)
                comptime if not is_last:
                    barrier()
        return value

    @always_inline
    def scanned[
        dtype: DType, //, function: Combine
    ](self, value: Scalar[dtype], mut carry: Scalar[dtype]) -> Scalar[dtype]:
        """Combines `carry` and the lanes up to this one. Then `carry` takes in all the lanes."""
        var group = self.lane & -_GROUP
        var last = self.size()._min(_GROUP) - 1
        self._put(value)
        barrier()
        var within = self._fold[function](self._get[dtype](group), group + 1, self.lane + 1, 1)
        barrier()
        self._put(within)
        barrier()
        var before = self._fold[function](carry, last, group, _GROUP)
        carry = self._fold[function](before, group + last, self.size(), _GROUP)
        barrier()
        return combine[function](before, within)
