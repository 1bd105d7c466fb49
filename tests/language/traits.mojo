# Requirements, defaults, associated members and composition.
# RUN: %fervor -Werror %s
# RUN: %fervor -Werror -O0 %s

from std.testing import assert_equal, assert_false, assert_true


trait Feed(Deinitable, Movable):
    comptime Item: Copyable & Deinitable & Writable
    comptime Fault: Movable & Deinitable
    comptime batch: Int
    comptime limit = Self.batch * 2

    def __init__(out self): ...

    @staticmethod
    def label() -> String: ...

    def next(mut self) raises Self.Fault -> Self.Item: ...

    def reset(mut self):
        pass

    def drain(mut self) -> List[Self.Item]:
        var items = List[Self.Item]()
        try:
            for _ in range(Self.limit):
                items.append(self.next())
        except:
            self.reset()
        return items^


struct Upto[n: Int](Feed):
    comptime Item = Int
    comptime Fault = Bool
    comptime batch = 2
    var at: Int

    def __init__(out self):
        self.at = 0

    @staticmethod
    def label() -> String:
        return "upto"

    def next(mut self) raises Bool -> Int:
        if self.at == Self.n:
            raise True
        self.at += 1
        return self.at


struct Labelled[F: Feed](Feed):
    comptime Item = String
    comptime Fault = Self.F.Fault
    comptime batch = 0
    comptime limit = 1
    var inner: Self.F

    def __init__(out self):
        self.inner = Self.F()

    @staticmethod
    def label() -> String:
        return "labelled"

    def next(mut self) raises Self.Fault -> String:
        return String(Self.F.label(), self.inner.next())


def run[F: Feed]() -> String:
    var feed = F()
    var text = F.label()
    for item in feed.drain():
        text += String(" ", item)
    return text


def test_associated_members() raises:
    assert_equal(run[Upto[3]](), "upto 1 2 3")
    assert_equal(run[Upto[9]](), "upto 1 2 3 4")
    assert_equal(run[Labelled[Upto[9]]](), "labelled upto1")


trait Base:
    def name(self) -> String:
        return "base"


trait Left(Base):
    def name(self) -> String:
        return "left"


trait Right(Base):
    pass


trait Stranger:
    def name(self) -> String:
        return "stranger"


comptime Both = Left & Right


@fieldwise_init
struct Diamond(Both):
    pass


@fieldwise_init
struct Torn(Left, Stranger):
    def name(self) -> String:
        return "own"


def name_of(x: Some[Base]) -> String:
    return x.name()


def name_of_right[T: Right & Movable](x: T) -> String:
    return name_of(x)


def test_which_default_wins() raises:
    assert_equal(name_of_right(Diamond()) + Diamond().name() + name_of(Torn()), "leftleftown")


@fieldwise_init
struct Version(Comparable, Copyable, Defaultable, Hashable, Writable):
    var major: Int
    var tag: String

    def __lt__(self, other: Self) -> Bool:
        return self.major < other.major


def test_fieldwise_defaults() raises:
    assert_true(Version() == Version(0, ""))
    assert_true(Version(2, "") >= Version(1, "") and Version(1, "a") != Version(1, "b"))
    var seen = {Version(1, "a"): 5}
    assert_equal(seen[Version(1, "a")], 5)
    assert_equal(String(Version(1, "a")), "Version(major=1, tag=a)")


@fieldwise_init
struct Backwards[mut: Bool, //, origin: Origin[mut=mut]](Iterator):
    comptime Element = String
    var source: Pointer[Names, Self.origin]
    var left: Int

    def __next__(mut self) raises StopIteration -> String:
        if self.left == 0:
            raise StopIteration()
        self.left -= 1
        return self.source[].names[self.left]


@fieldwise_init
struct Names(Iterable):
    comptime IteratorType[mut: Bool, //, origin: Origin[mut=mut]]: Iterator = Backwards[origin]
    var names: List[String]

    def __iter__(ref self) -> Self.IteratorType[origin_of(self)]:
        return {Pointer(to=self), len(self.names)}


def test_parametric_associated_type() raises:
    var text = String()
    for i, name in enumerate(Names(["a", "b"])):
        text += String(i, name)
    assert_equal(text, "0b1a")


trait Visitor:
    def visit[T: Writable](mut self, value: T, *, indent: Int = 0): ...

    def visit(mut self): ...

    def finish(self) raises -> String: ...


@fieldwise_init
struct Printer(Visitor):
    var text: String

    def visit[U: Writable](mut self, item: U, *, indent: Int = 0):
        self.text += " " * indent + String(item)

    def visit(mut self):
        self.text += "."

    def finish(self) -> String:
        return self.text


def walk(mut v: Some[Visitor]) raises -> String:
    v.visit(1)
    v.visit("a", indent=1)
    v.visit()
    return v.finish()


def test_generic_and_overloaded_requirements() raises:
    var p = Printer("")
    assert_equal(walk(p), "1 a.")


trait Monoid(ImplicitlyCopyable, Deinitable):
    comptime zero: Self

    def __add__(self, other: Self) -> Self: ...


@fieldwise_init
struct Largest(Monoid):
    comptime zero = Self(0)
    var n: Int

    def __add__(self, other: Self) -> Self:
        return Self(max(self.n, other.n))


def fold[M: Monoid](*items: M) -> M:
    var result = M.zero
    for item in items:
        result = result + item
    return result


def test_required_value_of_type_self() raises:
    assert_equal(fold(Largest(2), Largest(7), Largest(3)).n, 7)


def count_items[I: Iterable](items: I) -> Int where conforms_to(I.IteratorType[origin_of(items)].Element, Deinitable):
    var n = 0
    for _ in items:
        n += 1
    return n


def test_loop_over_any_iterable() raises:
    var xs: List[Int] = [1, 2]
    assert_equal(count_items(xs) + count_items(range(3)), 5)


trait Container(Sized):
    comptime Element: Copyable & Deinitable

    def __getitem__(ref self, i: Int) -> ref[self] Self.Element: ...

    def last(self) -> Self.Element:
        return self[len(self) - 1].copy()


trait NumberContainer(Container):
    comptime Element: Copyable & Deinitable & Intable


@fieldwise_init
struct Single[T: Copyable & Deinitable](Container, NumberContainer where conforms_to(T, Intable)):
    comptime Element = Self.T
    var value: Self.T

    def __len__(self) -> Int:
        return 1

    def __getitem__(ref self, i: Int) -> ref[self] Self.T:
        return Pointer(to=self.value).unsafe_origin_cast[origin_of(self)]()[]


def as_int(c: Some[NumberContainer]) -> Int:
    return Int(c.last())


def copy_last[A: Container, B: Container](a: A, mut b: B) where A.Element == B.Element:
    b[0] = rebind_var[B.Element](a.last())


def test_refined_associated_type() raises:
    var b = Single(0.5)
    copy_last(Single(2.5), b)
    assert_equal(as_int(b), 2)


trait Number(ImplicitlyCopyable, Deinitable):
    @implicit
    def __init__(out self, n: Int): ...

    def __mul__(self, other: Self) -> Self: ...

    def __imul__(mut self, other: Self):
        self = self * other

    @staticmethod
    def one() -> Self:
        return Self(1)


struct Mod7(Number, TrivialRegisterPassable):
    var n: Int

    @implicit
    def __init__(out self, n: Int):
        self.n = n % 7

    def __mul__(self, other: Self) -> Self:
        return self.n * other.n


def power[N: Number](base: N, times: Int) -> N:
    var result = N.one()
    for _ in range(times):
        result *= base
    return result * 2


def test_operators_and_conversions_in_traits() raises:
    assert_equal(power(Mod7(3), 2).n, 4)


trait Closer(Movable):
    def close(deinit self) -> Int: ...


@fieldwise_init
struct Door(Closer, not Deinitable):
    var id: Int

    def close(deinit self) -> Int:
        return self.id


def close_it[C: Closer](var c: C) -> Int:
    return c^.close()


def test_consuming_requirement() raises:
    assert_equal(close_it(Door(3)), 3)


struct Tally(Writer):
    var bytes: Int

    def __init__(out self):
        self.bytes = 0

    def write_string(mut self, string: StringSpan):
        self.bytes += string.byte_length()


@fieldwise_init
struct Celsius(Writable):
    var degrees: Int

    def write_to[W: Writer](self, mut writer: W):
        writer.write(t"{self.degrees}C")


def test_own_writer() raises:
    var tally = Tally()
    tally.write(Celsius(21), "!", 100)
    assert_equal(tally.bytes, 7)


trait Node(Copyable, Deinitable):
    def value(self) -> Int: ...


@fieldwise_init
struct Leaf(Node):
    var n: Int

    def value(self) -> Int:
        return self.n


@fieldwise_init
struct Sum[L: Node, R: Node](Node):
    var left: Self.L
    var right: Self.R

    def value(self) -> Int:
        return self.left.value() + self.right.value()

    def __add__[O: Node](self, other: O) -> Sum[Self, O]:
        return {self.copy(), other.copy()}


def test_expression_templates() raises:
    var s = Sum(Leaf(1), Leaf(2))
    assert_equal((s + Leaf(3) + s).value(), 9)


trait Describe:
    def describe(self) -> String: ...


__extension SIMD(Describe):
    def describe(self) -> String:
        return "number"


__extension Optional(Describe where conforms_to(T, Describe)):
    def describe(self) -> String where conforms_to(Self.T, Describe):
        return "maybe " + self.value().describe()


def described(x: Some[Describe]) -> String:
    return x.describe()


def test_conditional_extension() raises:
    assert_equal(described(Optional(1)), "maybe number")
    assert_false(conforms_to(Optional[String], Describe))


@fieldwise_init
struct Mapped[I: Iterator, R: Movable, f: def(var I.Element) thin -> R](Iterator):
    comptime Element = Self.R
    var source: Self.I

    def __next__(mut self) raises StopIteration -> Self.R:
        return Self.f(next(self.source))


def negated(var n: Int) -> Int:
    return -n


def test_iterator_adapter() raises:
    var source = iter(range(3))
    var text = String()
    for n in Mapped[type_of(source), Int, negated](source):
        text += String(n)
    assert_equal(text, "0-1-2")


trait Family:
    comptime Of[T: Copyable & Deinitable]: Sized & Deinitable
    comptime dtype: DType = DType.int8

    @staticmethod
    def wrap[T: Copyable & Deinitable](x: T) -> Self.Of[T]: ...

    @staticmethod
    def unit() -> Scalar[Self.dtype]:
        return 1


struct Lists(Family):
    comptime Of[T: Copyable & Deinitable]: Sized & Deinitable = List[T]
    comptime dtype = DType.float32

    @staticmethod
    def wrap[T: Copyable & Deinitable](x: T) -> List[T]:
        return [x.copy(), x.copy()]


def wrapped_size[F: Family]() -> String:
    return String(len(F.wrap("a")), F.unit())


def test_type_families() raises:
    assert_equal(wrapped_size[Lists](), "21.0")


trait HasName:
    def name(self) -> String: ...


trait AlsoHasName:
    def name(self) -> String: ...


@fieldwise_init
struct Twin(AlsoHasName, HasName):
    def name(self) -> String:
        return "twin"


def ask[T: HasName & AlsoHasName](x: T) -> String:
    return x.name()


def test_one_method_for_two_traits() raises:
    assert_equal(ask(Twin()), "twin")


trait Greeter:
    def greet(self, name: String = "you") -> String:
        return "hi " + name

    def greet(self, n: Int) -> String:
        return self.greet() * n


@fieldwise_init
struct Loud(Greeter):
    def greet(self, name: String = "you") -> String:
        return "HI"


def test_overriding_one_overload() raises:
    assert_equal(Loud().greet(2), "HIHI")


@fieldwise_init
struct Slot(Boolable, ImplicitlyCopyable, Indexer, Intable):
    var n: Int

    def __mlir_index__(self) -> __mlir_type.index:
        return self.n.__mlir_index__()

    def __int__(self) -> Int:
        return self.n

    def __bool__(self) -> Bool:
        return self.n != 0


def test_own_index_type() raises:
    var xs: List[Int] = [5, 6]
    assert_equal(xs[Slot(1)] + Int(Slot(1)) + Int(Bool(Slot(2))), 8)


def main() raises:
    test_associated_members()
    test_which_default_wins()
    test_fieldwise_defaults()
    test_parametric_associated_type()
    test_generic_and_overloaded_requirements()
    test_required_value_of_type_self()
    test_loop_over_any_iterable()
    test_refined_associated_type()
    test_operators_and_conversions_in_traits()
    test_consuming_requirement()
    test_own_writer()
    test_expression_templates()
    test_conditional_extension()
    test_iterator_adapter()
    test_type_families()
    test_one_method_for_two_traits()
    test_overriding_one_overload()
    test_own_index_type()
