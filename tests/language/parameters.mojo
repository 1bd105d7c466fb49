# Inference, partial binding, aliases, variadic parameters and `where`.
# RUN: %fervor -Werror %s
# RUN: %fervor -Werror -O0 %s

from std.testing import assert_equal, assert_false, assert_true


def doubled[dt: DType, n: SIMDLength](v: SIMD[dt, n]) -> SIMD[dt, 2 * n]:
    var result: SIMD[dt, n + n] = v.join(v)
    return result


@fieldwise_init
struct Shape[n: Int](ImplicitlyCopyable):
    pass


def stack[a: Int, b: Int](x: Shape[a], y: Shape[b]) -> Shape[a + b]:
    return Shape[b + a]()


def expand[a: Int](x: Shape[a]) -> Shape[2 * a + 2]:
    return stack(stack(x, Shape[1]()), Shape[1 + a]())


def test_normal_forms() raises:
    assert_equal(doubled(SIMD[.int8, 2](1, 2)).reduce_add(), 6)
    var s: Shape[8] = expand(Shape[3]())
    assert_equal(s.n, 8)


@fieldwise_init
struct Config(ImplicitlyCopyable):
    var name: String
    var depth: Int


def negate(n: Int) -> Int:
    return -n


def configured[c: Config, f: def(Int) thin -> Int = negate, /, *, tag: String = "t", xs: List[Int] = [1]]() -> String:
    return String(c.name, f(c.depth), tag, comptime(len(xs)))


def test_kinds_of_parameter() raises:
    assert_equal(configured[Config("a", 2)](), "a-2t1")
    assert_equal(configured[{"b", 3}, lambda (n: Int) -> Int: n * n, xs=[1, 2], tag="u"](), "b9u2")


def seeded[dt: DType, //, seed: Scalar[dt]]() -> String:
    return String(dt, seed)


def width[n: SIMDLength = 1](v: SIMD[.int8, n]) -> Int:
    return n


def test_infer_only() raises:
    assert_equal(seeded[UInt8(3)]() + seeded[dt=.int16, seed=4](), "uint83int164")
    assert_equal(width(SIMD[.int8, 4](0)), 4)


@fieldwise_init
struct Triple[a: Int, b: Int = 20, *, c: Int = 300](ImplicitlyCopyable):
    comptime sum = Self.a + Self.b + Self.c


comptime OpenA = Triple[_, 40]
comptime OpenRest = Triple[1, ...]
comptime ByName = Dict[String, _]


def any_triple(t: Triple) -> Int:
    return t.sum


def first_is_one(t: Triple[1, ...], u: type_of(t)) -> Triple[t.b]:
    return {}


def as_parameter[t: Triple[_, _]]() -> Int:
    return t.a


def test_partial_binding() raises:
    assert_equal(OpenA[2].sum, 342)
    assert_equal(OpenRest[5, c=0].sum + OpenRest[c=0].sum, 27)
    assert_equal(any_triple(Triple[1, 2, c=3]()), 6)
    assert_equal(first_is_one(Triple[1, 7](), {}).a, 7)
    assert_equal(as_parameter[Triple[9]()](), 9)
    var d: ByName[Int] = {"a": 1}
    assert_equal(len(d), 1)


comptime Either[flag: Bool, A: AnyType, B: AnyType = NoneType]: AnyType = A if flag else B
comptime Half[n: Int] where n > 1 = n >> 1
comptime Lanes[v: SIMD] = v.length


def test_parametric_aliases() raises:
    var s: Either[False, Int, String] = "s"
    assert_equal(String(s, Half[8], Int(Lanes[SIMD[.int8, 2](0)])), "s42")


def product[*ns: Int]() -> Int:
    var result = len(ns)
    for n in ns:
        result *= n
    comptime for n in ns:
        result += comptime(n)
    return result + ns[0]


struct Dims[*ns: Int]:
    comptime rank = len(Self.ns)

    @staticmethod
    def size() -> Int:
        return product[*Self.ns]()


def test_parameter_lists() raises:
    assert_equal(Dims[2, 3].size() + Dims[1, 1, 1].rank, 22)


def census[*Ts: AnyType]() -> String:
    return String(Ts.length, Ts.contains[Int](), Ts.all_conforms_to[Copyable]())


def test_type_lists() raises:
    assert_equal(census[Int, String]() + census[](), "2TrueTrue0FalseTrue")


comptime IsInt[T: AnyType] = T == Int


def test_type_list_values() raises:
    comptime Types = TypeList.of[Int, String]
    assert_equal(Types.length, 2)
    assert_true(Types.any[IsInt]())
    assert_false(Types.all[IsInt]())


def as_text[T: Movable & Deinitable](var x: T) -> String:
    comptime if T == String:
        rebind[String](x) += "!"
        return rebind_var[String](x^)
    else:
        return "?"


def test_rebind() raises:
    assert_equal(as_text(String("a")) + as_text(1), "a!?")


def previous[n: Int]() -> Int where n > 0 else "needs a positive number":
    return n - 1


def is_even(n: Int) -> Bool:
    return n % 2 == 0


def halved[n: Int]() -> Int where is_even(n):
    return n // 2


def either[n: Int]() -> Int where n > 0 or n == -5:
    return n


def by_clause[n: Int]() -> Int where n >= 1 and n < 9:
    return previous[n]() + either[n]()


def by_assert[n: Int]() -> Int:
    comptime assert is_even(n)
    return halved[n]()


def by_else[n: Int]() -> Int:
    comptime if not is_even(n):
        return -1
    else:
        return halved[n]()


def test_evidence() raises:
    assert_equal(String(by_clause[2](), by_assert[8](), by_else[6](), by_else[5]()), "343-1")


def sign[n: Int]() -> String where n < 0:
    return "-"


def sign[n: Int]() -> String where n >= 0:
    return "+"


def family[dt: DType](x: Scalar[dt]) -> String where dt.is_integral():
    return "i"


def family[dt: DType](x: Scalar[dt]) -> String where dt.is_floating_point():
    return "f"


def test_overloads_by_clause() raises:
    assert_equal(sign[-1]() + sign[0]() + family(Int8(1)) + family(Float32(1)), "-+if")


@fieldwise_init
struct Opaque:
    pass


def render[T: AnyType](x: T) -> String:
    comptime if conforms_to(T, Writable) and conforms_to(T, Sized):
        return String(x, len(x))
    else:
        return String(x) if comptime(conforms_to(T, Writable)) else "?"


def render_all[*Ts: AnyType](*xs: *Ts) -> String where Ts.all_conforms_to[Writable]():
    var text = String()
    comptime for i in range(Ts.length):
        text += String(xs[i])
    return text


def test_refinement() raises:
    var xs: List[Int] = [7]
    assert_equal(render(xs) + render(True) + render(Opaque()) + render_all(1, "a"), "[7]1True?1a")


@fieldwise_init
struct Cell[T: Movable](
    Copyable where conforms_to(T, Copyable),
    Deinitable where conforms_to(T, Deinitable),
    Equatable where conforms_to(T, Equatable),
    ImplicitlyCopyable where conforms_to(T, ImplicitlyCopyable),
    RegisterPassable where conforms_to(T, RegisterPassable),
):
    var value: Self.T

    def get(self) -> Int where Self.T == Int:
        return rebind[Int](self.value)


@fieldwise_init
struct Unique:
    pass


def test_conditional_conformance() raises:
    var a = Cell(Cell(String("a")))
    var b = a
    assert_true(a == b)
    assert_equal(Cell(3).get(), 3)
    assert_false(conforms_to(Cell[Cell[Unique]], Copyable))
    assert_false(conforms_to(Cell[List[Int]], ImplicitlyCopyable))
    assert_true(conforms_to(Cell[Int], RegisterPassable))
    assert_false(conforms_to(Cell[Unique], RegisterPassable))


@fieldwise_init
struct NonEmpty[n: Int] where n > 0:
    pass


def rebuilt[n: Int](x: NonEmpty[n]) -> NonEmpty[n] where n > 0:
    return {}


def unwrapped(x: NonEmpty) -> Int:
    return rebuilt(x).n


def test_clause_covers_its_signature() raises:
    assert_equal(unwrapped(NonEmpty[2]()), 2)


def total(xs: List[Scalar[_]]) -> Int:
    return len(xs)


def first[T: Copyable](pair: Tuple[T, Optional[T]]) -> T:
    return pair[0].copy()


def count[T: Copyable & Deinitable](xs: List[T]) -> Int:
    return len(xs)


def empty[T: Movable]() -> List[T]:
    return []


def test_nested_inference() raises:
    var xs: List[Float32] = [1, 2]
    assert_equal(total(xs), 2)
    assert_equal(first((1, Optional(2))), 1)
    assert_equal(count(["a", "b"]) + count(empty[Int]()), 2)


struct Matrix[dt: DType, rows: Int, columns: Int](Copyable, Writable):
    var cells: Array[Scalar[Self.dt], Self.rows * Self.columns]

    def __init__(out self, fill: Scalar[Self.dt]):
        self.cells = {fill = fill}

    def transposed(self) -> Matrix[Self.dt, Self.columns, Self.rows]:
        var result = Matrix[Self.dt, Self.columns, Self.rows](0)
        result.cells = self.cells.copy()
        return result^

    def __matmul__(self, other: Matrix[Self.dt, Self.columns, _]) -> Matrix[Self.dt, Self.rows, other.columns]:
        return {self.cells[0] * other.cells[0] * Scalar[Self.dt](Self.columns)}

    def cast[to: DType](self) -> Matrix[to, Self.rows, Self.columns]:
        return {self.cells[0].cast[to]()}


def test_shapes_in_types() raises:
    var m = Matrix[.float32, 2, 3](2)
    var square: Matrix[.int8, 2, 2] = (m @ m.transposed()).cast[.int8]()
    assert_equal(square.cells[3], 12)


def tree_sum[dt: DType, n: SIMDLength](v: SIMD[dt, n]) -> Scalar[dt]:
    comptime if n == 1:
        return v[0]
    else:
        comptime half = n // 2
        return tree_sum(v.slice[half]() + v.slice[half, offset=half]())


def splat[n: Int](x: Float32) -> SIMD[.float32, n]:
    return x


def test_recursion_on_a_length() raises:
    assert_equal(tree_sum(splat[8](1.5)), 12)


struct Record[*Ts: Copyable & Deinitable & Writable]:
    var values: Tuple[*Self.Ts]

    def __init__(out self, var *values: *Self.Ts):
        self.values = Tuple(*values^)

    def get[i: Int](self) -> Self.Ts[i]:
        return self.values[i].copy()

    def text(self) -> String:
        var result = String()
        comptime for i in range(Self.Ts.length):
            result += String(self.values[i])
        return result


def test_variadic_struct() raises:
    var r = Record(1, String("a"), 2.5)
    assert_equal(r.get[0]() + 1, 2)
    assert_equal(r.text(), "1a2.5")


struct Tagged[name: StaticString, T: AnyType = NoneType]:
    comptime label = String(Self.name).upper()

    def __init__(out self):
        pass


def name_of[name: StaticString](t: Tagged[name]) -> String:
    return name


def literal_name[name: StringLiteral]() -> String:
    return name


def exact[n: IntLiteral]() -> UInt8:
    return n


def test_text_and_literal_parameters() raises:
    assert_equal(Tagged["a"].label + name_of(Tagged["b"]()) + literal_name["c"](), "Abc")
    assert_equal(exact[200](), 200)


@fieldwise_init
struct Mode(Equatable, ImplicitlyCopyable):
    var id: Int
    comptime fast = Self(0)
    comptime safe = Self(1)


@fieldwise_init
struct Engine[mode: Mode = .safe]:
    def name(self) -> String:
        comptime if Self.mode == .fast:
            return "fast"
        else:
            return "safe"


def safe_only(e: Engine[Mode.safe]) -> String:
    return e.name()


def test_struct_valued_parameters() raises:
    assert_equal(Engine[.fast]().name() + safe_only(Engine()) + safe_only(Engine[Mode(1)]()), "fastsafesafe")


def add_any(a: SIMD, b: type_of(a)) -> type_of(a):
    return a + b


def sum_span(xs: Span[Scalar[_], _]) -> Int:
    return len(xs)


def fill(xs: Span[mut=True, Int, _], value: Int):
    for ref x in xs:
        x = value


def two_kinds(a: Some[Writable], b: Some[Writable & Sized]) -> String:
    return String(a, len(b))


def test_automatic_parameters() raises:
    assert_equal(add_any(Int8(1), 2), 3)
    var xs: List[Int] = [1, 2, 3]
    fill(Span(xs)[1:], 9)
    assert_equal(two_kinds(sum_span(xs), xs) + String(xs), "33[1, 9, 9]")


def apply_twice[T: Movable & Deinitable, //, f: def(T) thin -> T](x: T) -> T:
    return f(f(x))


def exclaim(s: String) -> String:
    return s + "!"


def scale[k: Int, T: AnyType = Int](n: Int) -> Int:
    return n * k


def test_functions_as_parameters() raises:
    assert_equal(apply_twice[exclaim]("a"), "a!!")
    assert_equal(apply_twice[scale[3]](1), 9)
    comptime triple = scale[3]
    comptime open = scale
    assert_equal(triple(2) + open[5](1), 11)


comptime Storage[bits: Int] = UInt8 if bits <= 8 else UInt32


def dtype_for(bits: Int) -> DType:
    return DType.uint8 if bits <= 8 else DType.uint32


@fieldwise_init
struct Field[bits: Int]:
    var raw: Storage[Self.bits]
    var other: Scalar[dtype_for(Self.bits)]


def test_computed_field_types() raises:
    var f = Field[4](255, 255)
    f.raw += 1
    f.other += 2
    assert_equal(String(f.raw, f.other), "01")


def largest[T: Comparable & Copyable](a: T, b: T) -> T:
    return a.copy() if a > b else b.copy()


def or_else[T: Copyable & Deinitable](o: Optional[T], fallback: T) -> T:
    return o.value().copy() if o else fallback.copy()


def test_literals_and_inference() raises:
    assert_equal(largest(Float32(1), 2), 2)
    assert_equal(largest(3, UInt8(2)), 3)
    assert_equal(largest("a", "bc"), "bc")
    assert_equal(or_else(None, 4) + or_else(Int(1), 2), 5)


def maybe_copy[T: Movable & Deinitable](xs: List[T]) -> Int:
    comptime if conforms_to(T, Copyable & Equatable):
        var ys = xs.copy()
        return len(ys) + Int(ys == xs)
    return 0


def dispose[T: Movable](var x: T) where conforms_to(T, Deinitable):
    pass


def test_refinement_reaches_containers() raises:
    assert_equal(maybe_copy([1, 2]), 3)
    dispose(String("a"))


def tiles[n: Int, tile: Int]() -> Int where n % tile == 0 and tile > 0:
    return n // tile


def blocked[n: Int]() -> Int:
    comptime assert n % 4 == 0, "a multiple of four"
    return tiles[n, 4]()


def only_floats[dt: DType]() -> Int where dt == DType.float32 or dt == DType.float64:
    return 1


def narrow[dt: DType]() -> Int:
    comptime if dt == DType.float32:
        return only_floats[dt]()
    return 0


def not_text[T: AnyType]() -> Int where T != String:
    return 1


def test_compound_clauses() raises:
    assert_equal(blocked[8]() + narrow[.float32]() + narrow[.int8]() + not_text[Int](), 4)


struct Stack[T: Movable & Deinitable](Copyable where conforms_to(T, Copyable), Writable where conforms_to(T, Writable)):
    var items: List[Self.T]

    def __init__(out self):
        self.items = []

    def __init__(out self, *, copy: Self) where conforms_to(Self.T, Copyable):
        self.items = copy.items.copy()

    def push(mut self, var item: Self.T):
        self.items.append(item^)

    def write_to(self, mut writer: Some[Writer]) where conforms_to(Self.T, Writable):
        for item in self.items:
            writer.write("<", item, ">")

    def map[U: Movable & Deinitable](self, f: Some[def(Self.T) -> U]) -> Stack[U]:
        var result = Stack[U]()
        for item in self.items:
            result.push(f(item))
        return result^



def test_conditional_witnesses() raises:
    var s = Stack[Int]()
    s.push(1)
    var nested = Stack[Stack[Int]]()
    nested.push(s.copy())
    assert_equal(String(nested.copy(), s.map(lambda (n: Int) -> Float64: Float64(n) / 2)), "<<1>><0.5>")


@fieldwise_init
struct Amount[T: Copyable & Deinitable]:
    var value: Self.T

    def doubled(self) -> Int where Self.T == Int:
        return self.value * 2


def test_type_equality_clause() raises:
    assert_equal(Amount(2).doubled(), 4)


struct View[T: AnyType, origin: Origin](ImplicitlyCopyable):
    var at: Pointer[Self.T, Self.origin]

    @implicit
    def __init__(out self, ref[Self.origin] target: Self.T):
        self.at = Pointer(to=target)

    def set(self, var value: Self.T) where Self.origin.mut and conforms_to(Self.T, Movable & Deinitable):
        self.at.unsafe_mut_cast[True]()[] = value^


def look(v: View[Int, _]) -> Int:
    return v.at[]


def test_auto_parameterised_struct() raises:
    var n = 1
    View(n).set(5)
    assert_equal(look(n), 5)


comptime Pair[T: Copyable & Deinitable] = Tuple[T, T]


def swapped[T: Copyable & Deinitable](p: Pair[T]) -> Pair[T]:
    return p[1].copy(), p[0].copy()


def first_of(p: Pair) -> String:
    return reflect[type_of(p[0])].base_name()


def test_inference_through_aliases() raises:
    assert_equal(swapped((1, 2))[0], 2)
    assert_equal(first_of((True, False)), "Bool")


def half_of_even[n: Int]() -> Int where n % 2 == 0 and n // 2 > 0:
    return n // 2


def literal_kind[n: Int]() -> String:
    return "int"


def literal_kind[n: Float64]() -> String:
    return "float"


def test_constants_decide_clauses_and_overloads() raises:
    assert_equal(half_of_even[4](), 2)
    assert_equal(literal_kind[Int(1)]() + literal_kind[1.0](), "intfloat")


def mode_of[kind: StaticString]() -> Int where kind == "debug":
    return 1


def mode_of[kind: StaticString]() -> Int where kind != "debug":
    return 2


def is_debug[kind: StaticString]() -> Bool:
    return comptime (kind == "debug")


def test_string_clauses() raises:
    assert_equal(mode_of["debug"]() * 10 + mode_of["fast"](), 12)
    assert_equal(is_debug[StaticString("a debug")[byte=2:7]](), True)


def main() raises:
    test_string_clauses()
    test_normal_forms()
    test_kinds_of_parameter()
    test_infer_only()
    test_partial_binding()
    test_parametric_aliases()
    test_parameter_lists()
    test_type_lists()
    test_type_list_values()
    test_rebind()
    test_evidence()
    test_overloads_by_clause()
    test_refinement()
    test_conditional_conformance()
    test_clause_covers_its_signature()
    test_nested_inference()
    test_shapes_in_types()
    test_recursion_on_a_length()
    test_variadic_struct()
    test_text_and_literal_parameters()
    test_struct_valued_parameters()
    test_automatic_parameters()
    test_functions_as_parameters()
    test_computed_field_types()
    test_literals_and_inference()
    test_refinement_reaches_containers()
    test_compound_clauses()
    test_conditional_witnesses()
    test_type_equality_clause()
    test_auto_parameterised_struct()
    test_inference_through_aliases()
    test_constants_decide_clauses_and_overloads()
