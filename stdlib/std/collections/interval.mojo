"""Half-open ranges, and a tree that finds those that overlap another."""

from std.builtin._checks import _check

comptime IntervalElement = Comparable & Copyable & Deinitable & Intable & Writable
"""What the bounds of an `Interval` must be."""


struct Interval[T: IntervalElement](Boolable, Copyable, Equatable, Sized, Writable):
    """The values from `start` up to `end`, which is left out."""

    var start: Self.T
    var end: Self.T

    @always_inline
    def __init__(out self, start: Self.T, end: Self.T):
        _check(start <= end, "an interval cannot end before it starts")
        self.start = start.copy()
        self.end = end.copy()

    @always_inline
    def __init__(out self, interval: Tuple[Self.T, Self.T], /):
        self = Self(interval[0], interval[1])

    def overlaps(self, other: Self) -> Bool:
        """Returns whether each interval starts before the other ends."""
        return self.start < other.end and other.start < self.end

    @always_inline
    def union(self, other: Self) -> Self:
        """Returns the values of either interval, and aborts if there is a gap between them."""
        _check(self.start <= other.end and other.start <= self.end, "the intervals are apart")
        return Self(min(self.start, other.start), max(self.end, other.end))

    @always_inline
    def intersection(self, other: Self) -> Self:
        """Returns the values of both intervals, and aborts if there is a gap between them."""
        _check(self.start <= other.end and other.start <= self.end, "the intervals are apart")
        return Self(max(self.start, other.start), min(self.end, other.end))

    def __contains__(self, value: Self.T) -> Bool:
        return self.start <= value and value < self.end

    def __contains__(self, other: Self) -> Bool:
        return self.start <= other.start and other.end <= self.end

    def __eq__(self, other: Self) -> Bool:
        return self.start == other.start and self.end == other.end

    # Intervals are ordered by their starts.

    def __lt__(self, other: Self) -> Bool:
        return self.start < other.start

    def __le__(self, other: Self) -> Bool:
        return self.start <= other.start

    def __gt__(self, other: Self) -> Bool:
        return other < self

    def __ge__(self, other: Self) -> Bool:
        return other <= self

    def __len__(self) -> Int:
        return Int(self.end) - Int(self.start)

    def __bool__(self) -> Bool:
        return self.start < self.end

    def write_to(self, mut writer: Some[Writer]):
        writer.write("(", self.start, ", ", self.end, ")")

    def write_repr_to(self, mut writer: Some[Writer]):
        writer.write("Interval", self)


comptime _NO_NODE = -1


@fieldwise_init
struct _Node[T: IntervalElement, U: Copyable & Deinitable](Copyable):
    var interval: Interval[Self.T]
    var data: Self.U
    var last_end: Self.T
    """The greatest end in this subtree."""
    var height: Int
    var children: Array[Int, 2]


struct IntervalTree[T: IntervalElement, U: Copyable & Deinitable](
    Copyable, Defaultable, Sized, Writable where conforms_to(U, Writable)
):
    """Intervals with data, in an AVL tree that is ordered by their starts."""

    var _nodes: List[_Node[Self.T, Self.U]]
    var _root: Int

    def __init__(out self):
        self._nodes = []
        self._root = _NO_NODE

    def __len__(self) -> Int:
        return len(self._nodes)

    def _height(self, node: Int) -> Int:
        return 0 if node == _NO_NODE else self._nodes[node].height

    def _child(self, node: Int, side: Int) -> Int:
        return self._nodes[node].children[side]

    def _link(mut self, node: Int, side: Int, child: Int):
        """Sets a child, and brings what the node knows of its subtree up to date."""
        self._nodes[node].children[side] = child
        var last_end = self._nodes[node].interval.end.copy()
        var height = 0
        for each in range(2):
            var below = self._child(node, each)
            if below != _NO_NODE:
                var later = max(last_end, self._nodes[below].last_end)
                last_end = later^
                height = max(height, self._height(below))
        self._nodes[node].last_end = last_end^
        self._nodes[node].height = height + 1

    def _lift(mut self, node: Int, side: Int) -> Int:
        """Rotates a child into its parent's place, and returns it."""
        var child = self._child(node, side)
        self._link(node, side, self._child(child, 1 - side))
        self._link(child, 1 - side, node)
        return child

    def _lean(self, node: Int, side: Int) -> Int:
        return self._height(self._child(node, side)) - self._height(self._child(node, 1 - side))

    def _place(mut self, node: Int, added: Int) -> Int:
        """Adds a node to a subtree, and returns the new root of that."""
        if node == _NO_NODE:
            return added
        var side = Int(self._nodes[node].interval <= self._nodes[added].interval)
        var child = self._place(self._child(node, side), added)
        self._link(node, side, child)
        if self._lean(node, side) < 2:
            return node
        if self._lean(child, side) < 0:
            child = self._lift(child, 1 - side)
            self._link(node, side, child)
        return self._lift(node, side)

    def insert(mut self, interval: Interval[Self.T], data: Self.U):
        """Adds an interval, with a copy of its data."""
        self._nodes.append(
            {interval.copy(), data.copy(), interval.end.copy(), 1, [_NO_NODE, _NO_NODE]}
        )
        self._root = self._place(self._root, len(self._nodes) - 1)

    def insert(mut self, interval: Tuple[Self.T, Self.T], data: Self.U):
        self.insert(Interval(interval), data)

    def _collect(self, node: Int, query: Interval[Self.T], mut found: List[Self.U]):
        if node == _NO_NODE or self._nodes[node].last_end <= query.start:
            return
        self._collect(self._child(node, 0), query, found)
        if self._nodes[node].interval.overlaps(query):
            found.append(self._nodes[node].data.copy())
        if self._nodes[node].interval.start < query.end:
            self._collect(self._child(node, 1), query, found)

    def search(self, interval: Interval[Self.T]) -> List[Self.U]:
        """Returns the data of each interval that overlaps this one, in the order of the starts."""
        var found = List[Self.U]()
        self._collect(self._root, interval, found)
        return found^

    def search(self, interval: Tuple[Self.T, Self.T]) -> List[Self.U]:
        return self.search(Interval(interval))

    def depth(self) -> Int:
        """Returns the number of nodes on the longest path from the root."""
        return self._height(self._root)

    def _write_from(self, node: Int, mut writer: Some[Writer]) where conforms_to(Self.U, Writable):
        if node != _NO_NODE:
            self._write_from(self._child(node, 0), writer)
            writer.write(self._nodes[node].interval, ": ", self._nodes[node].data, "\n")
            self._write_from(self._child(node, 1), writer)

    def write_to(self, mut writer: Some[Writer]) where conforms_to(Self.U, Writable):
        """Writes a line for each interval, in the order of the starts."""
        self._write_from(self._root, writer)
