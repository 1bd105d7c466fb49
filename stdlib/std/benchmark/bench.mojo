"""Suites of benchmarks, reported as one table."""

from std.time import perf_counter_ns
from .report import Report, Unit
from .timing import _Limits, _measure


@fieldwise_init
struct BenchMetric(Equatable, ImplicitlyCopyable, Writable):
    """Something that a benchmark gets through, reported in billions a second."""

    var code: Int
    var name: StaticString
    var unit: StaticString

    comptime elements = Self(0, "throughput", "GElems/s")
    comptime bytes = Self(1, "DataMovement", "GB/s")
    comptime flops = Self(2, "Arithmetic", "GFLOPS/s")

    def write_to(self, mut writer: Some[Writer]):
        writer.write(self.name, " (", self.unit, ")")


@fieldwise_init
struct ThroughputMeasure(ImplicitlyCopyable):
    """How much of something one iteration gets through."""

    var metric: BenchMetric
    var value: Int

    def compute(self, elapsed_sec: Float64) -> Float64:
        """Returns the rate, in billions a second."""
        return Float64(self.value) * 1e-9 / elapsed_sec


struct BenchId(ImplicitlyCopyable, Writable):
    """The name of a benchmark, and of its input."""

    var func_name: String
    var input_id: Optional[String]

    def __init__(out self, func_name: String, input_id: Optional[String] = None):
        self.func_name = func_name
        self.input_id = input_id

    def write_to(self, mut writer: Some[Writer]):
        writer.write(self.func_name)
        if self.input_id:
            writer.write("/", self.input_id.value())


struct BenchConfig(ImplicitlyCopyable):
    """How long and how often each benchmark runs."""

    var min_runtime_secs: Float64
    var max_runtime_secs: Float64
    var num_warmup_iters: Int
    var max_batch_size: Int
    var max_iters: Int
    var num_repetitions: Int
    var show_progress: Bool

    def __init__(
        out self,
        *,
        min_runtime_secs: Float64 = 0.1,
        max_runtime_secs: Float64 = 1,
        num_warmup_iters: Int = 10,
        max_batch_size: Int = 0,
        max_iters: Int = 1_000_000_000,
        num_repetitions: Int = 1,
        show_progress: Bool = False,
    ):
        self.min_runtime_secs = min_runtime_secs
        self.max_runtime_secs = max_runtime_secs
        self.num_warmup_iters = num_warmup_iters
        self.max_batch_size = max_batch_size
        self.max_iters = max_iters
        self.num_repetitions = num_repetitions
        self.show_progress = show_progress

    def _limits(self) -> _Limits:
        return {
            self.num_warmup_iters,
            self.max_iters,
            self.min_runtime_secs,
            self.max_runtime_secs,
            self.max_batch_size,
        }


struct Bencher(RegisterPassable):
    """Handed to a benchmark, which passes it the code to time."""

    var num_iters: Int
    var elapsed: Int

    def __init__(out self, num_iters: Int):
        self.num_iters = num_iters
        self.elapsed = 0

    def iter[E: AnyType, F: def() raises E -> None, //](mut self, f: F) raises E:
        """Times `num_iters` calls."""
        var start = perf_counter_ns()
        for _ in range(self.num_iters):
            f()
        self.elapsed = perf_counter_ns() - start

    def iter[E: AnyType, //, iter_fn: def() raises E capturing -> None](mut self) raises E:
        """Does the same with a legacy closure."""
        var start = perf_counter_ns()
        for _ in range(self.num_iters):
            iter_fn()
        self.elapsed = perf_counter_ns() - start

    def iter_preproc[
        S: AnyType, F: def(mut S) raises -> None, Prepare: def(mut S) raises -> None, //
    ](mut self, mut state: S, iter_fn: F, preproc_fn: Prepare) raises:
        """Times `num_iters` calls of `iter_fn`, each after an untimed one of `preproc_fn`."""
        self.elapsed = 0
        for _ in range(self.num_iters):
            preproc_fn(state)
            var start = perf_counter_ns()
            iter_fn(state)
            self.elapsed += perf_counter_ns() - start

    def iter_custom[E: AnyType, F: def(Int) raises E -> Int, //](mut self, f: F) raises E:
        """Lets `f` make `num_iters` calls itself, and return their nanoseconds."""
        self.elapsed = f(self.num_iters)

    def iter_custom[E: AnyType, //, iter_fn: def(Int) raises E capturing -> Int](mut self) raises E:
        """Lets `iter_fn` make `num_iters` calls itself, and return their nanoseconds."""
        self.elapsed = iter_fn(self.num_iters)


@fieldwise_init
struct BenchmarkInfo(Copyable):
    """The result of one repetition of a benchmark."""

    var name: String
    var result: Report
    var measures: List[ThroughputMeasure]


struct Bench(Movable, Writable):
    """Runs benchmarks, and keeps their results."""

    var config: BenchConfig
    var info_vec: List[BenchmarkInfo]

    def __init__(out self, config: BenchConfig = BenchConfig()):
        self.config = config
        self.info_vec = []

    def bench_function[
        F: def(mut Bencher) raises -> None, //
    ](mut self, f: F, bench_id: BenchId, measures: List[ThroughputMeasure] = []) raises:
        """Runs a benchmark."""

        def time_batch(count: Int) raises {imm f} -> Int:
            var bencher = Bencher(count)
            f(bencher)
            return bencher.elapsed

        if self.config.show_progress:
            print("Running", bench_id)
        for _ in range(self.config.num_repetitions):
            var report = _measure(time_batch, self.config._limits())
            self.info_vec.append(BenchmarkInfo(String(bench_id), report^, measures.copy()))

    def bench_function[
        bench_fn: def(mut Bencher) raises capturing -> None
    ](mut self, bench_id: BenchId, measures: List[ThroughputMeasure] = []) raises:
        """Does the same with a function or a legacy closure."""

        def forward(mut bencher: Bencher) raises:
            bench_fn(bencher)

        self.bench_function(forward, bench_id, measures)

    def bench_function[
        F: def() raises -> None, //
    ](mut self, f: F, bench_id: BenchId, measures: List[ThroughputMeasure] = []) raises:
        """Runs a benchmark of which each iteration is one call."""

        def forward(mut bencher: Bencher) raises {imm f}:
            bencher.iter(f)

        self.bench_function(forward, bench_id, measures)

    def bench_with_input[
        T: AnyType, F: def(mut Bencher, T) raises -> None, //
    ](mut self, f: F, bench_id: BenchId, input: T, measures: List[ThroughputMeasure] = []) raises:
        """Runs a benchmark that takes an input."""

        def forward(mut bencher: Bencher) raises {imm f, imm input}:
            f(bencher, input)

        self.bench_function(forward, bench_id, measures)

    def bench_with_input[
        T: AnyType, bench_fn: def(mut Bencher, T) raises capturing -> None
    ](mut self, bench_id: BenchId, input: T, measures: List[ThroughputMeasure] = []) raises:
        """Runs a benchmark that takes an input."""

        def forward(mut bencher: Bencher) raises {imm input}:
            bench_fn(bencher, input)

        self.bench_function(forward, bench_id, measures)

    def dump_report(self):
        """Prints the table."""
        print(self)

    def write_to(self, mut writer: Some[Writer]):
        var width = 4
        for info in self.info_vec:
            width = max(width, info.name.byte_length())
        writer.write("name".ascii_ljust(width), "  ", "mean (ms)".ascii_ljust(24), "iters")
        for info in self.info_vec:
            var mean = String(info.result.mean(Unit.ms))
            writer.write("\n", info.name.ascii_ljust(width), "  ", mean.ascii_ljust(24))
            writer.write(info.result.iters())
            for measure in info.measures:
                writer.write("  ", measure.compute(info.result.mean()), " ", measure.metric.unit)
