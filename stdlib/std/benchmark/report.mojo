"""The results of timing."""

from std.os.process import abort


struct Unit:
    """The units that a time can be given in."""

    comptime ns = "ns"
    comptime us = "us"
    comptime ms = "ms"
    comptime s = "s"


def _nanoseconds_in(unit: String) -> Float64:
    if unit == Unit.ns:
        return 1
    if unit == Unit.us:
        return 1e3
    if unit == Unit.ms:
        return 1e6
    if unit == Unit.s:
        return 1e9
    abort("'", unit, "' is not a unit of time: use 'ns', 'us', 'ms' or 's'")


@fieldwise_init
struct Batch(TrivialRegisterPassable):
    """Some calls that were timed together, and the nanoseconds that they took."""

    var duration: Int
    var iterations: Int

    def mean(self, unit: String = Unit.s) -> Float64:
        """Returns the time of one call."""
        return Float64(self.duration) / Float64(self.iterations) / _nanoseconds_in(unit)


struct Report(Copyable, Defaultable, Writable):
    """The batches of one benchmark."""

    var warmup_duration: Int
    var runs: List[Batch]

    def __init__(out self):
        self.warmup_duration = 0
        self.runs = []

    def _total(self, out total: Batch):
        total = Batch(0, 0)
        for batch in self.runs:
            total.duration += batch.duration
            total.iterations += batch.iterations

    def iters(self) -> Int:
        """Returns the number of calls."""
        return self._total().iterations

    def duration(self, unit: String = Unit.s) -> Float64:
        """Returns the time of all the calls."""
        return Float64(self._total().duration) / _nanoseconds_in(unit)

    def mean(self, unit: String = Unit.s) -> Float64:
        """Returns the time of one call."""
        return self._total().mean(unit)

    def min(self, unit: String = Unit.s) -> Float64:
        """Returns the time of one call in the fastest batch."""
        var least = self.mean(unit)
        for batch in self.runs:
            least = min(least, batch.mean(unit))
        return least

    def max(self, unit: String = Unit.s) -> Float64:
        """Returns the time of one call in the slowest batch."""
        var most = self.mean(unit)
        for batch in self.runs:
            most = max(most, batch.mean(unit))
        return most

    def as_string(self, unit: String = Unit.s) -> String:
        """Returns a summary."""
        return String(
            t"Benchmark Report ({unit})",
            t"Mean: {self.mean(unit)}",
            t"Total: {self.duration(unit)}",
            t"Iters: {self.iters()}",
            t"Warmup Total: {Float64(self.warmup_duration) / _nanoseconds_in(unit)}",
            t"Fastest Mean: {self.min(unit)}",
            t"Slowest Mean: {self.max(unit)}",
            sep="\n",
        )

    def print(self, unit: String = Unit.s):
        """Prints the summary."""
        print(self.as_string(unit))

    def print_full(self, unit: String = Unit.s):
        """Prints the summary, and each batch."""
        self.print(unit)
        for i, batch in enumerate(self.runs):
            print(t"Batch {i + 1}: {batch.iterations} iterations, mean {batch.mean(unit)}")

    def write_to(self, mut writer: Some[Writer]):
        writer.write_string(self.as_string())
