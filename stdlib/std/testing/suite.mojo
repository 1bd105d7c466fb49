"""Running a set of test functions."""

from std.reflection.functions import reflect_fn
from std.time import perf_counter_ns

comptime _TestFunction = def() thin raises -> None


@fieldwise_init
struct _Test(ImplicitlyCopyable):
    var name: StaticString
    var function: _TestFunction
    var is_skipped: Bool


def _call[F: AnyType, //, function: F]() raises:
    comptime assert conforms_to(
        F, Deinitable & def() raises -> None
    ), "a test function must take no arguments, and return nothing"
    var callee = materialize[function]()
    callee()


struct TestSuite(Defaultable):
    """Test functions, which run in the order that they were added."""

    var _tests: List[_Test]

    def __init__(out self):
        self._tests = List[_Test]()

    @staticmethod
    def discover_tests[*Fs: AnyType, //, functions: Tuple[*Fs]]() -> Self:
        """Takes, of `__functions_in_module()`, each function whose name starts with `test`."""
        var suite = Self()
        comptime for i in range(Fs.length):
            comptime if reflect_fn[functions[i]].display_name().startswith("test"):
                suite.test[functions[i]]()
        return suite^

    def test[F: AnyType, //, function: F](mut self):
        """Adds a test."""
        self._tests.append(_Test(reflect_fn[function].display_name(), _call[function], False))

    def skip[F: AnyType, //, function: F](mut self):
        """Has a test reported but not run, whether or not it was added."""
        var name = reflect_fn[function].display_name()
        for ref test in self._tests:
            if test.name == name:
                test.is_skipped = True
                return
        self._tests.append(_Test(name, _call[function], True))

    def run(self, *, quiet: Bool = False) raises:
        """Prints a line for each test and a count, and raises if any failed.

        If `quiet`, only failures get a line.
        """
        var failed = 0
        var skipped = 0
        for test in self._tests:
            if test.is_skipped:
                skipped += 1
                if not quiet:
                    print("SKIP", test.name)
                continue
            var start = perf_counter_ns()
            try:
                test.function()
            except error:
                failed += 1
                print("FAIL ", test.name, "\n  ", error, sep="", flush=True)
                continue
            if not quiet:
                var milliseconds = Float64((perf_counter_ns() - start) // 1000) / 1000
                print("PASS ", test.name, " (", milliseconds, " ms)", sep="", flush=True)
        var total = len(self._tests)
        print(
            t"{total} tests: {total - failed - skipped} passed, {failed} failed, {skipped} skipped"
        )
        if failed > 0:
            raise Error(failed, " of ", total, " tests failed")
