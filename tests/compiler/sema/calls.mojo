# Calls, conversions and operators that are refused.
# RUN: not %fervor build --max-errors 0 --emit kgen -o %t %s 2>&1 \
# RUN:   | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning:

def area(width: Int, height: Int = 1) -> Int:
    return width * height


def show(x: Some[Writable]):
    pass


@fieldwise_init
struct Plain:
    var n: Int

    def __add__(self, other: Self) -> Self:
        return Self(self.n + other.n)

    def __setitem__(mut self, i: Int, value: Int):
        pass


def operands():
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'area': the argument 'width' is missing
    _ = area()
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'area': too many positional arguments are given
    _ = area(1, 2, 3)
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'area': it has no argument named 'heigth'; did you mean 'height'?
    _ = area(1, heigth=2)
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'area': the argument 'width' is given twice
    _ = area(1, width=2)
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'area': the argument 'width' needs 'Int', and got the literal "wide"
    _ = area("wide")
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'area': the argument 'width' needs 'Int', and got the literal 1.5
    _ = area(1.5)
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'area': too many parameters are given
    _ = area[1](1)
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'show': 'Plain' does not conform to 'Writable'
    show(Plain(1))
    # CHECK: :[[@LINE+1]]:{{.*}} error: no overload of 'print' fits this call
    print(Plain(1))


def markers(a: Int, /, *, b: Int):
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'markers': it has no argument named 'a'
    markers(a=1, b=2)
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'markers': too many positional arguments are given
    markers(1, 2)


def numbers_never_convert(n: Int, small: Int8, f: Float32, flag: Bool):
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot convert 'Int8' to 'Int16'; numbers convert only on request, as in 'Int16(...)'
    var a: Int16 = small
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot convert 'Int' to 'Float64'; numbers convert only on request, as in 'Float64(...)'
    var b: Float64 = n
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot convert 'Bool' to 'Int'
    var c: Int = flag
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot apply '+' to 'Int' and 'Int8'; numbers convert only on request
    _ = n + small
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot apply '*' to 'Float32' and 'Int'; numbers convert only on request
    _ = f * n
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot apply '+' to 'String' and 'Int'
    _ = "a" + n
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot apply '==' to 'Int' and 'Float32'; numbers convert only on request
    _ = n == f


def operators(mut p: Plain):
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'Plain' does not support '+=': it has no '__iadd__' method
    p += p
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'Plain' does not support the unary '-': it has no '__neg__' method
    _ = -p
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'Plain' does not support '<': it has no '__lt__' method
    _ = p < p
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'Plain' does not support 'in': it has no '__contains__' method
    _ = 1 in p
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'Plain' does not support 'is': it has no '__is__' method
    _ = p is None
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call a value of type 'Plain': it has no '__call__' method
    _ = p()
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'Plain' cannot be subscripted: it has no '__getitem__' method
    _ = p[0]


def setter_without_getter(mut p: Plain):
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'Plain' has '__setitem__', which cannot be used without '__getitem__'
    p[0] = 1


def change(mut n: Int):
    pass


def needs_a_place(n: Int):
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'change': the argument 'n' is 'mut', and 'n' is immutable
    change(n)
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'change': the argument 'n' is 'mut', and this value is not a mutable place
    change(1)
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'change': the argument 'n' is 'mut', and this value is not a mutable place
    change(n + 1)


def either(a: Int, b: Optional[Int]):
    pass


def either(a: Optional[Int], b: Int):
    pass


def overloads(n: Int):
    # CHECK: :[[@LINE+3]]:{{.*}} error: the call of 'either' is ambiguous
    # CHECK: :[[@LINE-10]]:{{.*}} note: this candidate fits as well as any
    # CHECK: :[[@LINE-7]]:{{.*}} note: this candidate fits as well as any
    either(n, n)
    # CHECK: :[[@LINE+3]]:{{.*}} error: no overload of 'either' fits this call
    # CHECK: :[[@LINE-14]]:{{.*}} note: this one does not: the argument 'a' needs 'Int', and got the literal "a"
    # CHECK: :[[@LINE-11]]:{{.*}} note: this one does not: the argument 'a' needs 'Optional[Int]', and got the literal "a"
    either("a", n)


@fieldwise_init("implicit")
struct Inner:
    var n: Int


@fieldwise_init("implicit")
struct Outer:
    var inner: Inner


def two_steps(n: Int):
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot convert 'Int' to 'Outer'
    var a: Outer = n
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot convert 'Int' to 'Plain'
    var b: Plain = n


def many(*xs: Int):
    pass


def splats(xs: List[Int], *ys: Int):
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'many': '*' forwards only a variadic argument of the same kind, and this is 'List[Int]'
    many(*xs)
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'area': '*' can be passed only to a variadic argument
    _ = area(*ys)


def pack[*Ts: Writable](i: Int, *xs: *Ts):
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'i' is not known until run time, and a compile-time value is needed here
    print(xs[i])
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'xs' is not known until run time, and a compile-time value is needed here
    comptime for k in range(len(xs)):
        pass


def mixed_literals(flag: Bool, n: Int, s: String):
    # CHECK: :[[@LINE+1]]:{{.*}} error: this element is 'String', and the list's elements are 'Int'
    _ = [n, s]
    # CHECK: :[[@LINE+1]]:{{.*}} error: the two sides have different types: 'Int' and 'String'
    _ = n if flag else s
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'Array[Int, 2]' cannot hold a literal of 3 elements
    var a: Array[Int, 2] = [1, 2, 3]
    # CHECK: :[[@LINE+1]]:{{.*}} error: this element is the literal "two", and the list's elements are 'Int'
    var b: List[Int] = [1, "two"]
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot convert 'TString[ImmUntrackedOrigin, StaticString, Int, StaticString]' to 'String'; write 'String(...)' to format it
    var c: String = t"{n}"


def tuple_index(t: Tuple[Int, String], i: Int):
    # CHECK: :[[@LINE+1]]:{{.*}} error: the index '2' is out of range for 'Tuple[Int, String]'
    _ = t[2]
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'i' is not known until run time, and a compile-time value is needed here
    _ = t[i]


def negative_index(xs: List[Int]):
    # CHECK: :[[@LINE+1]]:{{.*}} error: an index cannot be negative; count from the end as in 'xs[len(xs) - 1]'
    _ = xs[-1]


def literal_division():
    # CHECK: :[[@LINE+1]]:{{.*}} error: division by zero
    _ = 1 // 0


def method_on_type():
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'Plain' has no member 'n' that can be read without a value
    _ = Plain.n
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'Plain' is a type, and a value is needed here
    var t = Plain


def returns_wrong_type(xs: List[Float32]) -> Dict[String, List[Int]]:
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot convert 'List[Float32]' to 'Dict[String, List[Int]]'
    return xs


def forgot_to_call(xs: List[Int]) -> Int:
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot convert the function '__len__' to 'Int'
    return xs.__len__


def forgot_to_unwrap(o: Optional[Int]) -> Int:
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot convert 'Optional[Int]' to 'Int'
    return o
