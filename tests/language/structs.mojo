# Members, initializers, layout and extensions.
# RUN: %fervor -Werror %s
# RUN: %fervor -Werror -O0 %s

from std.memory import OwnedPointer
from std.sys import align_of, size_of
from std.testing import assert_equal, assert_false, assert_true
from std.traits import IsTriviallyCopyable, IsTriviallyDeinitable, IsTriviallyMovable
from std.utils import Variant


struct Window[T: Copyable & Deinitable, size: Int = 2](Copyable, Sized) where size > 0:
    comptime Items = List[Self.T]
    comptime Scaled[k: Int] = Self.size * k
    var items: Self.Items

    def __init__(out self):
        self.items = []

    def __init__(out self, first: Self.T):
        self = Self()
        self.items.append(first.copy())

    @staticmethod
    def of(value: Self.T) -> Self:
        return Self(value)

    def __len__(self) -> Int:
        return len(self.items)


def test_members() raises:
    var w = Window.of(String("a"))
    assert_equal(w.size + Window[Int, 5].size + w.Scaled[10], 27)
    comptime assert w.T == String
    assert_equal(len(w.of("b")) + len(Window(1.5)) + len(Window[size=3](1)), 3)
    var made: Window[Int] = Window()
    assert_equal(len(made), 0)


@fieldwise_init
struct Tree(Copyable):
    var value: Int
    var children: List[Tree]

    def sum(self) -> Int:
        var total = self.value
        for child in self.children:
            total += child.sum()
        return total


def test_recursion_through_a_list() raises:
    var tree = Tree(1, [Tree(2, [Tree(3, [])]), Tree(4, [])])
    var other = tree.copy()
    other.children[0].children[0].value = 13
    assert_equal(tree.sum() + other.sum(), 30)


@fieldwise_init
struct Link:
    var value: String
    var next: Optional[OwnedPointer[Link]]

    def join(self) -> String:
        if case .Some(next) = self.next:
            return self.value + next[].join()
        return self.value


def test_recursion_through_a_box() raises:
    var head = Link("c", None)
    for name in ["b", "a"]:
        head = Link(name, OwnedPointer(head^))
    assert_equal(head.join(), "abc")


@fieldwise_init
struct Json(Copyable):
    var value: Variant[Int, List[Json], Dict[String, Json]]

    def count(self) -> Int:
        if self.value.isa[Int]():
            return 1
        var n = 0
        if self.value.isa[List[Json]]():
            for item in self.value[List[Json]]:
                n += item.count()
        return n


def test_recursion_through_a_variant() raises:
    var items: List[Json] = [Json(1), Json(2)]
    assert_equal(Json(items^).copy().count(), 2)


@fieldwise_init
struct Padded:
    var a: Int8
    var b: Int32
    var c: Int8


@align(n)
@fieldwise_init
struct Aligned[n: Int](Copyable):
    var a: Int8


struct Empty:
    pass


def test_layout() raises:
    assert_equal(String(size_of[Padded](), align_of[Padded](), size_of[Empty](), sep=" "), "12 4 0")
    assert_equal(size_of[Aligned[64]]() + size_of[Tuple[Int8, Aligned[16]]](), 96)
    assert_equal(size_of[Optional[Pointer[Int, MutUntrackedOrigin]]](), size_of[Int]())
    var local = Aligned[256](1)
    var heap: List[Aligned[128]] = [{1}, {2}]
    assert_equal(Int(Pointer(to=local)) % 256 + Int(Pointer(to=heap[1])) % 128, 0)


trait Weighted:
    def weight(self) -> Int: ...

    def heavy(self) -> Bool:
        return self.weight() > 1


__extension List(Weighted):
    def weight(self) -> Int:
        return len(self)

    def second(self) -> Self.T where conforms_to(Self.T, Copyable):
        return self[1].copy()


__extension String:
    def shouted(self) -> String:
        return self.upper() + "!"


def weigh(x: Some[Weighted]) -> Int:
    return x.weight()


def test_extensions() raises:
    var xs: List[String] = ["a", "b"]
    assert_equal(weigh(xs), 2)
    assert_true(xs.heavy())
    assert_equal(xs.second().shouted(), "B!")
    comptime assert conforms_to(List[Int], Weighted)


@fieldwise_init
struct Vector(TrivialRegisterPassable):
    var x: Int
    var y: Int

    def flip(mut self):
        self.x, self.y = self.y, self.x


@fieldwise_init
struct Handle(RegisterPassable):
    var at: Vector


def test_register_passable() raises:
    var h = Handle({1, 2})
    h.at.flip()
    var moved = h^
    var copy = moved.at
    copy.x += 5
    assert_equal(String(moved.at.x, moved.at.y, copy.x), "217")


@fieldwise_init
struct Holder[T: Copyable & Deinitable](Copyable):
    var value: Self.T


def test_triviality() raises:
    assert_true(IsTriviallyCopyable[Holder[Int]] and IsTriviallyDeinitable[Holder[Int]])
    assert_false(IsTriviallyCopyable[Holder[String]] or IsTriviallyDeinitable[Holder[String]])
    assert_true(IsTriviallyMovable[Holder[String]])


@fieldwise_init
struct Parent(Copyable):
    var children: List[Child]


@fieldwise_init
struct Child(Copyable):
    var family: Dict[String, Parent]
    var back: Tuple[Optional[Pointer[Parent, MutUntrackedOrigin]], Int]


def test_mutual_recursion() raises:
    var p = Parent([Child({"in-law": Parent([])}, (None, 4))])
    assert_equal(p.copy().children[0].back[1], 4)


@fieldwise_init
struct Outline[T: Copyable & Deinitable & Equatable & Writable](Copyable, Equatable, Writable):
    var label: Self.T
    var parts: List[Self]


def test_defaults_of_a_recursive_struct() raises:
    var a = Outline[Int](1, [Outline[Int](2, [])])
    assert_true(a == a.copy())
    assert_true("label=2" in String(a))


struct Large(Copyable):
    var data: Array[Int, 100_000]

    def __init__(out self):
        self.data = {fill = 1}


def touched(var x: Large) -> Large:
    x.data[99_999] = 2
    return x^


def test_large_values() raises:
    var a = Large()
    assert_equal(touched(a.copy()).data[99_999] + a.data[99_999], 3)


struct Builder(Movable):
    var text: String

    def __init__(out self):
        self.text = ""

    def add(mut self, part: String) -> ref[self] Self:
        self.text += part
        return self

    def then(var self, part: String) -> Self:
        self.text += part
        return self^

    def finish(deinit self) -> String:
        return self.text^


def test_method_chains() raises:
    var b = Builder()
    _ = b.add("a").add("b")
    assert_equal(b^.then("c").then("d").finish(), "abcd")


struct Quantity[unit: StaticString](ImplicitlyCopyable):
    var amount: Int

    def __init__(out self, amount: Int):
        self.amount = amount

    def __init__(out self: Quantity["s"], *, minutes: Int):
        self.amount = minutes * 60


def test_initializers_that_fix_parameters() raises:
    assert_equal(Quantity(minutes=2).amount, 120)


@fieldwise_init
struct Blank(ImplicitlyCopyable, Equatable):
    pass


def test_values_of_no_size() raises:
    var xs: List[Blank] = [{}, {}]
    xs.append(Blank())
    var nothing = None
    var nones: List[NoneType] = [nothing]
    var o = Optional(Blank())
    assert_equal(len(xs) + len(nones) + Int(Bool(o)) + Int(xs[0] == xs[2]), 6)


def main() raises:
    test_members()
    test_recursion_through_a_list()
    test_recursion_through_a_box()
    test_recursion_through_a_variant()
    test_layout()
    test_extensions()
    test_register_passable()
    test_triviality()
    test_mutual_recursion()
    test_defaults_of_a_recursive_struct()
    test_large_values()
    test_method_chains()
    test_initializers_that_fix_parameters()
    test_values_of_no_size()
