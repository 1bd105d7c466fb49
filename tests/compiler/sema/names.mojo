# Name lookup, declarations and statements that are refused.
# RUN: not %fervor build --max-errors 0 --emit kgen -o %t %s 2> %t.err
# RUN: FileCheck %s < %t.err
# RUN: grep -c ': error: ' %t.err | grep -x 49

@fieldwise_init
struct Point(ImplicitlyCopyable):
    var east: Int
    var north: Int

    def length(self) -> Int:
        return self.east


def misspelt(counter: Int, p: Point):
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: unknown name 'countr'; did you mean 'counter'?
    _ = countr
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'Point' has no member 'nort'; did you mean 'north'?
    _ = p.nort
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'Point' has no member 'lenght'; did you mean 'length'?
    _ = p.lenght()
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: unknown name 'Pont'; did you mean 'Point'?
    _ = Pont(1, 2)
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: unknown name 'prnt'; did you mean 'print'?
    prnt(1)


def needs_import():
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: unknown name 'Set'; add 'from std.collections import Set'
    _ = Set[Int]()
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: unknown name 'Variant'; add 'from std.utils import Variant'
    _ = Variant[Int](1)


def no_cascade():
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: unknown name 'missing'
    var x = missing()
    var y = x + 1
    print(y.field, x[0])
    for item in x:
        print(item)


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: unknown name 'Strng'; did you mean 'String'?
def bad_type(x: Strng) -> Int:
    return x.size


def calls_bad_type():
    _ = bad_type(1)


def out_of_scope(flag: Bool):
    if flag:
        var inner = 1
        _ = inner
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: unknown name 'inner'; did you mean 'index'?
    print(inner)


def declared_twice():
    var x = 1
    # CHECK-DAG: :[[@LINE+2]]:{{.*}} error: 'x' is already defined in this scope
    # CHECK-DAG: :[[@LINE-2]]:{{.*}} note: the earlier one is here
    var x = 2
    comptime k = 1
    # CHECK-DAG: :[[@LINE+2]]:{{.*}} error: 'k' is already defined in this scope
    # CHECK-DAG: :[[@LINE-2]]:{{.*}} note: the earlier one is here
    comptime k = 2


def immutable(n: Int, p: Point, xs: List[Int]):
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: cannot assign here: 'n' is immutable; an argument needs 'mut' or 'var', and a loop's target 'ref' or 'var'
    n = 1
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: cannot assign here: 'p' is immutable; an argument needs 'mut' or 'var', and a loop's target 'ref' or 'var'
    p.east += 1
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: cannot call 'append': the argument 'self' is 'mut', and 'xs' is immutable
    xs.append(1)
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: cannot assign here: 'xs' is immutable
    xs[0] = 1
    comptime k = 1
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: cannot assign here: 'k' is immutable
    k = 2


def loop_target(mut xs: List[Int]):
    for x in xs:
        # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: cannot assign here: 'x' is immutable; an argument needs 'mut' or 'var', and a loop's target 'ref' or 'var'
        x += 1


def not_a_place(p: Point):
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: cannot assign here: this value is not a mutable place
    p.length() = 1
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: cannot assign here: this value is not a mutable place
    1 = 2


def stray_jumps():
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'break' is outside any loop
    break


def jump_from_closure():
    for _ in range(2):
        def inner():
            # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'continue' is outside any loop
            continue


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: this function can reach its end without a 'return' of 'Int'
def missing_return(n: Int) -> Int:
    if n > 0:
        return 1


def bare_return() -> Int:
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: this function must return a value of type 'Int'
    return


def unexpected_value():
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: this function has no result, so it cannot return the literal 1; declare one with '->'
    return 1


def not_iterable(p: Point):
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: cannot iterate over 'Point': it has no '__iter__' or '__next__' method
    for x in p:
        print(x)
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'Point' cannot be a condition: it has no '__bool__' method
    if p:
        pass
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'Point' is not a context manager: it has no '__enter__' method
    with p:
        pass


def bad_destructuring(p: Point):
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: cannot unpack 3 values into 2 targets
    var a, b = 1, 2, 3
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: cannot unpack 'Point': it is not a tuple
    var c, d = p


def list_pattern_raises(xs: List[Int]):
    # CHECK-DAG: :[[@LINE+2]]:{{.*}} error: this list pattern may raise, and the function is not declared 'raises'
    # CHECK-DAG: :[[@LINE-2]]:{{.*}} note: add 'raises' to this function, or handle the error with 'try'
    var [a, b] = xs
    print(a, b)


def no_expected_type():
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: cannot tell the type of '.north'; give the type that is expected
    var a = .north
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: cannot tell the type of a list literal; give the type that is expected
    var b = []
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'Point' has no member 'origin'
    var c: Point = .origin


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'Self' has a meaning only inside a struct or a trait
def self_outside_a_struct() -> Self:
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: cannot find the module 'std.nothing': 'std' has no 'nothing'
from std.nothing import thing


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: the module 'std.math' has no 'sqroot'; did you mean 'sqrt'?
from std.math import sqroot


from std.math import floor


# CHECK-DAG: :[[@LINE+2]]:{{.*}} error: 'floor' is already imported
# CHECK-DAG: :[[@LINE-4]]:{{.*}} note: the earlier one is here
def floor(x: Point):
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: the declaration of 'FIRST' depends on itself
comptime FIRST = SECOND
comptime SECOND = FIRST


def same_signature(x: Int) -> Int:
    return x


# CHECK-DAG: :[[@LINE+2]]:{{.*}} error: 'same_signature' is already defined with these arguments
# CHECK-DAG: :[[@LINE-5]]:{{.*}} note: the earlier one is here
def same_signature(x: Int) -> Bool:
    return True


def same_but_raises(x: Int):
    pass


# CHECK-DAG: :[[@LINE+2]]:{{.*}} error: 'same_but_raises' is already defined with these arguments
# CHECK-DAG: :[[@LINE-5]]:{{.*}} note: the earlier one is here
def same_but_raises(x: Int) raises:
    pass


def same_but_mut(x: Int):
    pass


# CHECK-DAG: :[[@LINE+2]]:{{.*}} error: 'same_but_mut' is already defined with these arguments
# CHECK-DAG: :[[@LINE-5]]:{{.*}} note: the earlier one is here
def same_but_mut(mut x: Int):
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: the argument 'x' needs a type
def untyped(x):
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: unknown name 'dt'
def later_parameter[a: Scalar[dt], dt: DType]():
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: this function is declared not to return, and can reach its end
def never_returns() -> Never:
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'a' is not known until run time, and a compile-time value is needed here
def default_uses_arg(a: Int, b: Int = a):
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: cannot convert the literal "x" to 'Int'
def default_wrong(a: Int = "x"):
    pass


struct DupField:
    var a: Int
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'a' is already defined
    var a: Int


struct Dup:
    pass


# CHECK-DAG: :[[@LINE+2]]:{{.*}} error: 'Dup' is already defined
# CHECK-DAG: :[[@LINE-5]]:{{.*}} note: the earlier one is here
struct Dup:
    pass
