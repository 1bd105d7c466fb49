# Captures, lambdas and function types.
# RUN: %fervor -Werror %s
# RUN: %fervor -Werror -O0 %s

from std.algorithm import vectorize
from std.testing import assert_equal, assert_false, assert_raises, assert_true


def call(f: Some[def() -> Int]) -> Int:
    return f()


def test_capture_conventions() raises:
    var seen = 1
    var changed = 10
    var copied = 100
    var moved: List[Int] = [1000]

    def sum() {seen, mut changed, var copied, moved^} -> Int:
        changed += 10
        return seen + changed + copied + moved[0]

    seen = 2
    copied = 200
    assert_equal(call(sum), 1122)
    assert_equal(changed + copied, 220)


def test_default_captures() raises:
    var a = 1
    var b = String("b")

    def write() {mut, imm b}:
        a += b.byte_length()

    def snapshot() {var} -> String:
        return String(a, b)

    def through_ref() {ref}:
        b += "!"

    write()
    through_ref()

    def take() {var^} -> Int:
        return b.byte_length()

    assert_equal(snapshot(), "1b")
    assert_equal(take() + a, 4)


def test_closure_with_state() raises:
    var count = 0

    def next() {var count} -> Int:
        count += 1
        return count

    assert_equal(next() + next(), 3)
    var other = next
    assert_equal(other() + next(), 6)
    assert_equal(count, 0)


def nested[k: Int](base: Int) -> Int:
    var total = 0

    def outer[m: Int](x: Int) {mut total, base}:
        def inner(y: Int) {mut total, base, x}:
            total += k * m * (base + x + y)

        inner(1)

    def both() {outer}:
        outer[1](0)
        outer[10](1)

    both()
    return total


def test_nesting_and_parameters() raises:
    assert_equal(nested[2](3), 108)


def mapped[T: Copyable, U: Movable & Deinitable, F: def(T) -> U, //](xs: List[T], f: F) -> List[U]:
    var result = List[U]()
    for x in xs:
        result.append(f(x))
    return result^


def label(n: Int) -> String:
    return String("#", n)


def test_generic_higher_order_function() raises:
    var xs: List[Int] = [1, 2]
    var k = 3
    assert_equal(mapped(xs, lambda (x: Int) -> Int: x * k)[1], 6)
    assert_equal(mapped(xs, label)[0], "#1")


@fieldwise_init
struct Adder(def(Int) -> Int):
    var by: Int

    def __call__(self, n: Int) -> Int:
        return n + self.by


@fieldwise_init
struct Twice[F: (def(Int) -> Int) & Movable & Deinitable]:
    var f: Self.F

    def run(self, n: Int) -> Int:
        return self.f(self.f(n))


def test_callable_structs_and_stored_closures() raises:
    var k = 3

    def times(n: Int) {var k} -> Int:
        return n * k

    assert_equal(Twice(Adder(2)).run(1) + Twice(times).run(1), 14)


comptime Step = def(mut total: Int, by: Int) thin -> None


def add(mut total: Int, by: Int):
    total += by


def step_for(name: String) -> Step:
    def multiply(mut total: Int, by: Int):
        total *= by

    if name == "add":
        return add
    return multiply


@fieldwise_init
struct Machine:
    var steps: List[Step]
    var last: Step


def test_function_pointers() raises:
    var m = Machine([step_for("add"), step_for("mul")], add)
    var total = 1
    for step in m.steps:
        step(total, by=3)
    m.last(total, 1)
    assert_equal(total, 13)


def head(xs: Span[Int, _]) -> Int:
    return xs[0]


def same[o: ImmOrigin](ref[o] s: String) -> ref[o] String:
    return s


def test_pointers_generic_over_origins() raises:
    var f: def[o: ImmOrigin](ref[o] String) thin -> ref[o] String = same
    var a = String("a")
    var b = String("b")
    assert_equal(f(a) + f(b), "ab")


def splat_sum[f: def[n: Int]() thin -> Int]() -> Int:
    return f[1]() + f[2]()


def with_widths(f: Some[def[n: Int](Int) -> Int]) -> Int:
    return f[1](1) + f[2](1)


def square[n: Int]() -> Int:
    return n * n


def test_function_types_with_parameters() raises:
    assert_equal(splat_sum[square](), 5)
    assert_equal(splat_sum[lambda [n: Int]() -> Int: n + 10](), 23)
    var k = 5
    assert_equal(with_widths(lambda [n: Int](x: Int) -> Int: n * k + x), 17)


def at_least_one[n: Int]() -> Int where n > 0:
    return n


def constrained_call[f: def[n: Int]() thin -> Int where n > 0]() -> Int:
    return f[3]()


def test_where_on_a_thin_type() raises:
    assert_equal(constrained_call[at_least_one](), 3)


def with_default(f: def(Int) thin -> Int = lambda (n: Int) -> Int: n + 1) -> Int:
    return f(1)


def test_lambdas() raises:
    comptime cube = lambda (n: Int) -> Int: n ** 3
    assert_equal(comptime(cube(2)) + with_default() + with_default(cube), 11)
    var xs = List[Int]()
    var push = lambda {mut xs}: xs.append(1)
    push()
    push()
    assert_equal(call(lambda -> Int: len(xs)), 2)
    assert_equal((lambda (a: Int, b: Int) -> Int: a - b)(b=1, a=3), 2)
    var parse = lambda (s: String) raises -> Int: Int(s)
    assert_equal(parse("12"), 12)


@fieldwise_init
struct Account:
    var balance: Int

    def deposit(mut self, amounts: List[Int]):
        def one(n: Int) {mut self}:
            self.balance += n

        for n in amounts:
            one(n)

    def doubled(self) -> Int:
        return call(lambda -> Int: self.balance * 2)


def test_capturing_self() raises:
    var a = Account(1)
    a.deposit([2, 3])
    assert_equal(a.doubled(), 12)


def test_recursive_nested_function() raises:
    def fib(n: Int) -> Int:
        return n if n < 2 else fib(n - 1) + fib(n - 2)

    assert_equal(fib(10), 55)


def describe[T: Writable & Copyable & Deinitable](x: T) -> String:
    var copy = x.copy()

    def text(prefix: String) {copy^, x} -> String:
        return String(prefix, copy, x)

    return text(">")


def test_generic_captures() raises:
    assert_equal(describe(1) + describe(String("s")), ">11>ss")


def test_captures_in_loops() raises:
    var xs: List[Int] = [1, 2, 3]
    for ref x in xs:
        def bump() {mut x}:
            x *= 2

        bump()
    var total = 0
    comptime for k in range(3):
        total += call(lambda -> Int: xs[k])
    assert_equal(total, 12)
    var limit = 5
    sort(xs, lambda (a: Int, b: Int) -> Bool: abs(a - limit) * 10 + a < abs(b - limit) * 10 + b)
    assert_equal(String(xs), "[4, 6, 2]")


def visit(depth: Int, f: Some[def(Int) raises -> None]) raises:
    if depth > 0:
        f(depth)
        visit(depth - 1, f)


def test_raising_closure_through_recursion() raises:
    var seen = List[Int]()

    def record(n: Int) raises {mut}:
        if n == 1:
            raise "stop"
        seen.append(n)

    with assert_raises(contains="stop"):
        visit(3, record)
    assert_equal(String(seen), "[3, 2]")


def update[T: AnyType, //](mut x: T, f: Some[def(mut T) -> None]):
    f(x)


def feed[T: Movable, R: AnyType, F: def(var T) -> R, //](var x: T, f: F) -> R:
    return f(x^)


def test_conventions_in_closure_traits() raises:
    var s = String("a")
    var tail = String("b")

    def append(mut text: String) {tail}:
        text += tail

    def finish(var text: String, out result: List[String]) {tail}:
        result = [text^, tail]

    update(s, append)
    assert_equal(feed(s^, finish)[0], "ab")


def test_closure_signatures() raises:
    var xs: List[Int] = [1, 2]
    var base = 100

    def total(*more: Int, scale: Int = 2) {base} -> Int:
        return base + len(more) * scale

    def shown[T: Writable](x: T) {base} -> String:
        return String(base, x)

    def at(i: Int) {mut xs} -> ref[xs[0]] Int:
        return xs[i]

    at(1) += 5
    assert_equal(shown(total(0, 0)) + shown("!") + String(xs[1]), "100104100!7")


struct Pipeline[T: Copyable & Deinitable, n: Int]:
    var items: List[Self.T]

    def __init__(out self, var *items: Self.T):
        self.items = [item.copy() for item in items]

    def each(self, f: Some[def(Self.T) -> None]):
        for item in self.items:
            f(item)

    def repeated(self) -> List[Self.T]:
        var result = List[Self.T]()

        def add(item: Self.T) {mut result}:
            comptime for _ in range(Self.n):
                result.append(item.copy())

        self.each(add)
        return result^


def test_closure_in_a_generic_method() raises:
    assert_equal(String(Pipeline[Int, 2](1, 2).repeated()), "[1, 1, 2, 2]")


trait Scored:
    def score(self) -> Int: ...

    def boosted(self, by: Int) -> Int:
        return call(lambda -> Int: self.score() + by)


@fieldwise_init
struct Player(Scored):
    var points: Int

    def score(self) -> Int:
        return self.points

    @staticmethod
    def zero() -> Int:
        return 0


def test_methods_as_functions() raises:
    var method: def(Player) thin -> Int = Player.score
    var static = Player.zero
    assert_equal(method(Player(3)) + static() + call(Player.zero) + Player(1).boosted(2), 6)


def forward_closure[F: def(Int) -> Int](f: F) -> Int:
    return call(lambda -> Int: f(1))


def plus_one(n: Int) -> Int:
    return n + 1


def test_pointer_satisfies_the_trait() raises:
    var p: def(Int) thin -> Int = plus_one
    var table: Dict[String, def(Int) thin -> Int] = {"inc": plus_one, "neg": lambda (n: Int) -> Int: -n}
    var maybe: Optional[def(Int) thin -> Int] = p
    var flag = True
    var chosen = plus_one if flag else p
    assert_equal(forward_closure(p) + table["neg"](5) + maybe.value()(0) + chosen(0), -1)


def test_recursive_closure() raises:
    var order = List[Int]()

    def descend(n: Int) {mut order}:
        if n > 0:
            descend(n - 1)
        order.append(n)

    descend(2)
    assert_equal(String(order), "[0, 1, 2]")


def test_local_comptime_names_need_no_capture() raises:
    comptime Word = Int16
    comptime k = 3

    def helper(x: Word) -> Word:
        return x * k

    def other() -> Word:
        return helper(2)

    assert_equal(other() + comptime(helper(1)), 9)


def repeat[origins: OriginSet, //, f: def(Int) capturing[origins] -> None](n: Int):
    for i in range(n):
        f(i)


def unrolled[f: def[i: Int]() capturing[_] -> None, n: Int]():
    comptime for i in range(n):
        f[i]()


def test_legacy_closures() raises:
    var text = String()

    @__parameter
    def add(i: Int):
        text += String(i)

    @__parameter
    def outer[i: Int]():
        @__parameter
        def inner(j: Int):
            add(i * 2 + j)

        repeat[inner](2)

    unrolled[outer, 2]()
    assert_equal(text, "0123")


def test_closure_conformances() raises:
    var n = 1
    var xs: List[Int] = [1]

    def small() {var n} -> Int:
        return n

    def large() {xs^} -> Int:
        return len(xs)

    assert_true(conforms_to(type_of(small), RegisterPassable & ImplicitlyCopyable))
    assert_true(conforms_to(type_of(large), Copyable))
    assert_false(conforms_to(type_of(large), RegisterPassable) or conforms_to(type_of(large), ImplicitlyCopyable))
    assert_equal(small() + large(), 2)


def increment(n: Int) -> Int:
    return n + 1


def provider[n: Int]() -> (def(Int) thin -> Int) where n > 0:
    return increment


def compose[f: def(Int) thin -> Int, g: def(Int) thin -> Int]() -> def(Int) thin -> Int:
    return lambda (n: Int) -> Int: f(g(n))


def test_functions_as_results() raises:
    assert_equal(provider[1]()(1) + compose[increment, increment]()(0), 4)
    assert_equal(compose[provider[1](), increment]()(0), 2)


def scaled_sum[dt: DType](xs: Span[Scalar[dt], _], k: Scalar[dt]) -> Scalar[dt]:
    var sum = Scalar[dt](0)

    def step[width: Int](i: Int) {mut sum, imm}:
        sum += (xs.unsafe_ptr().unsafe_load[width=width](i) * k).reduce_add()

    vectorize[4](len(xs), step)
    return sum


def test_vectorised_generic_closure() raises:
    var xs = [Float32(i) for i in range(7)]
    assert_equal(scaled_sum(xs, 2), 42)


def test_lambdas_in_comprehensions_and_lambdas() raises:
    var k = 10
    var results = [call(lambda -> Int: i + k) for i in range(2)]
    assert_equal(String(results), "[10, 11]")
    assert_equal(call(lambda -> Int: call(lambda -> Int: len([k for _ in range(k)]))), 10)
    assert_equal(String(t"{call(lambda -> Int: k)}"), "10")


def make_adder(k: Int, then: Some[def(Int) -> Int]) -> Int:
    def add(n: Int) {k, then} -> Int:
        return then(n + k)

    return add(1)


def with_inner(f: Some[def(def(Int) thin -> Int) -> Int]) -> Int:
    return f(lambda (n: Int) -> Int: n * 2)


def test_higher_order_chains() raises:
    var k = 100
    assert_equal(make_adder(2, lambda (n: Int) -> Int: n + k), 103)
    assert_equal(with_inner(lambda (g: def(Int) thin -> Int) -> Int: g(k)), 200)


def each_word(text: String, f: Some[def[o: ImmOrigin](StringSpan[o]) -> None]):
    for word in text.split():
        f(word)


def test_closure_generic_over_an_origin() raises:
    var sizes = List[Int]()

    def measure(word: StringSpan) {mut sizes}:
        sizes.append(word.byte_length())

    each_word("a bcd", measure)
    assert_equal(String(sizes), "[1, 3]")


def twice(f: Some[def() -> Int]) -> Int:
    return f() * 10 + f()


def test_stateful_closure_as_an_argument() raises:
    var n = 0

    def next() {var n} -> Int:
        n += 1
        return n

    assert_equal(twice(next), 12)
    assert_equal(next(), 3)


def test_list_of_one_closure_type() raises:
    var k = 1

    def get() {var k} -> Int:
        return k

    var fs = List[type_of(get)]()
    fs.append(get)
    var maybe = Optional(get)
    assert_equal(fs[0]() + maybe.value()(), 2)


comptime Predicate[T: AnyType] = def(T) -> Bool


def count_if[T: Copyable, F: Predicate[T]](xs: List[T], keep: F) -> Int:
    return len([1 for x in xs if keep(x)])


def test_alias_of_a_closure_trait() raises:
    var limit = 1
    assert_equal(count_if([1, 2, 3], lambda (x: Int) -> Bool: x > limit), 2)


def test_captured_patterns_and_handlers() raises:
    var total = 0
    if case .Some((a, b)) = Optional((1, 2)):
        total += call(lambda -> Int: a + b)
    try:
        raise "four"
    except e:
        total += call(lambda -> Int: String(e).byte_length())
    assert_equal(total, 7)


def main() raises:
    test_capture_conventions()
    test_default_captures()
    test_closure_with_state()
    test_nesting_and_parameters()
    test_generic_higher_order_function()
    test_callable_structs_and_stored_closures()
    test_function_pointers()
    test_pointers_generic_over_origins()
    test_function_types_with_parameters()
    test_where_on_a_thin_type()
    test_lambdas()
    test_capturing_self()
    test_recursive_nested_function()
    test_generic_captures()
    test_captures_in_loops()
    test_raising_closure_through_recursion()
    test_conventions_in_closure_traits()
    test_closure_signatures()
    test_closure_in_a_generic_method()
    test_methods_as_functions()
    test_pointer_satisfies_the_trait()
    test_recursive_closure()
    test_local_comptime_names_need_no_capture()
    test_legacy_closures()
    test_closure_conformances()
    test_functions_as_results()
    test_vectorised_generic_closure()
    test_lambdas_in_comprehensions_and_lambdas()
    test_higher_order_chains()
    test_closure_generic_over_an_origin()
    test_stateful_closure_as_an_argument()
    test_list_of_one_closure_type()
    test_alias_of_a_closure_trait()
    test_captured_patterns_and_handlers()
