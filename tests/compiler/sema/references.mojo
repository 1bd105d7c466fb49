# Implicit copies, transfers, origins and aliasing that are refused.
# RUN: not %fervor build --max-errors 0 --emit kgen -o %t %s 2>&1 \
# RUN:   | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning:

def take(var xs: List[Int]):
    pass


def mix(mut a: List[Int], b: List[Int]):
    pass


def implicit_copies(var xs: List[Int]) -> List[Int]:
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot copy a value of type 'List[Int]' implicitly; write '.copy()', or transfer it with '^'
    var other = xs
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot copy a value of type 'List[Int]' implicitly; write '.copy()', or transfer it with '^'
    take(xs)
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot copy a value of type 'List[Int]' implicitly; write '.copy()', or transfer it with '^'
    return xs


def generic_copy[T: Copyable](x: T) -> T:
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot copy a value of type 'T' implicitly; write '.copy()', or transfer it with '^'
    return x


def transfers(xs: List[Int], mut grid: List[List[Int]]):
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot transfer 'xs': it is immutable
    take(xs^)
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot transfer this value: it is reached through a reference, and not owned here
    take(grid[0]^)


struct Pinned(not Movable):
    def __init__(out self):
        pass


def moves_pinned() -> Pinned:
    var p = Pinned()
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot move a value of type 'Pinned': it is not 'Movable'
    return p^


def aliased(mut xs: List[Int], mut grid: List[List[Int]]):
    # CHECK: :[[@LINE+2]]:{{.*}} error: this argument reaches 'xs', which the same call can also write to
    # CHECK: :[[@LINE+1]]:{{.*}} note: the writable access is through this argument
    mix(xs, xs)
    ref same = xs
    # CHECK: :[[@LINE+2]]:{{.*}} error: this argument reaches 'xs', which the same call can also write to
    # CHECK: :[[@LINE+1]]:{{.*}} note: the writable access is through this argument
    mix(same, xs)
    # CHECK: :[[@LINE+2]]:{{.*}} error: this argument reaches 'grid[...]', which the same call can also write to
    # CHECK: :[[@LINE+1]]:{{.*}} note: the writable access is through this argument
    mix(grid[0], grid[1])


def fill(a: Span[mut=True, Int, _], b: Span[Int, _]):
    pass


def aliased_views(mut xs: List[Int]):
    # CHECK: :[[@LINE+2]]:{{.*}} error: this argument reaches 'xs', which the same call can also write to
    # CHECK: :[[@LINE+1]]:{{.*}} note: the writable access is through this argument
    fill(Span(xs), Span(xs))


def with_closure(mut xs: List[Int], f: Some[def() -> Int]):
    pass


def aliased_by_a_closure(mut xs: List[Int]):
    # CHECK: :[[@LINE+2]]:{{.*}} error: this argument reaches 'xs', which the same call can also write to
    # CHECK: :[[@LINE+1]]:{{.*}} note: the writable access is through this argument
    with_closure(xs, lambda -> Int: len(xs))


def wrong_origin(ref a: String, ref b: String) -> ref[a] String:
    # CHECK: :[[@LINE+1]]:{{.*}} error: this reference has the origin 'b', and the result must have the origin 'a'
    return b


def dangling(ref a: String) -> ref[a] String:
    var local = String()
    # CHECK: :[[@LINE+1]]:{{.*}} error: this reference has the origin 'local', and the result must have the origin 'a'
    return local


def dangling_view() -> StaticString:
    var local = String()
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot convert 'String' to 'StaticString'
    return local


def temporary_result(ref a: Int) -> ref[a] Int:
    # CHECK: :[[@LINE+1]]:{{.*}} error: a 'ref' result needs a place with the origin 'a', and this value is not one
    return a + 1


def maybe_immutable(ref a: String):
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot assign here: 'a' may be immutable; an argument needs 'mut' or 'var', and a loop's target 'ref' or 'var'
    a += "x"


def pointers(n: Int, mut m: Int):
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot assign here: this reference is immutable
    Pointer(to=n)[] = 1
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot convert 'Pointer[Int, m]' to 'Pointer[Int, MutUntrackedOrigin]': their origins differ
    var q: Pointer[Int, MutUntrackedOrigin] = Pointer(to=m)


# CHECK: :[[@LINE+1]]:{{.*}} error: only a method can have a 'deinit' argument
def outsider(deinit xs: List[Int]):
    pass


def escape_pointer() -> Pointer[Int, ImmStaticOrigin]:
    var n = 1
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot convert 'Pointer[Int, n]' to 'Pointer[Int, ImmStaticOrigin]'
    return Pointer(to=n)


def view_after_block():
    var outer = String("a")
    var v = StringSpan(outer)
    if True:
        var inner = String("b")
        # CHECK: :[[@LINE+1]]:{{.*}} error: cannot convert 'StringSpan[ImmOrigin(inner)]' to 'StringSpan[ImmOrigin(outer)]': their origins differ
        v = StringSpan(inner)
    print(v)


def both(a: List[Int], var b: List[Int]):
    pass


def move_and_borrow(var xs: List[Int]):
    # CHECK: :[[@LINE+2]]:{{.*}} error: this argument reaches 'xs', which the same call can also write to
    # CHECK: :[[@LINE+1]]:{{.*}} note: the writable access is through this argument
    both(xs, xs^)


def move_from_capture(var xs: List[Int]):
    def inner() {xs^}:
        # CHECK: :[[@LINE+1]]:{{.*}} error: cannot transfer 'xs': it is reached through a reference, and not owned here
        take(xs^)


def move_from_mut_capture(var xs: List[Int]):
    def inner() {mut xs}:
        # CHECK: :[[@LINE+1]]:{{.*}} error: cannot transfer 'xs': it is reached through a reference, and not owned here
        take(xs^)


def tuple_of_lists(var t: Tuple[List[Int], Int]):
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot copy a value of type 'List[Int]' implicitly; write '.copy()', or transfer it with '^'
    var a, b = t^


def extend_self(mut xs: List[String]):
    # CHECK: :[[@LINE+2]]:{{.*}} error: this argument reaches 'xs', which the same call can also write to
    # CHECK: :[[@LINE+1]]:{{.*}} note: the writable access is through this argument
    xs.extend(Span(xs))


def swap_same(mut n: Int):
    # CHECK: :[[@LINE+2]]:{{.*}} error: this argument reaches 'n', which the same call can also write to
    # CHECK: :[[@LINE+1]]:{{.*}} note: the writable access is through this argument
    swap(n, n)


def self_write(mut s: String):
    # CHECK: :[[@LINE+2]]:{{.*}} error: this argument reaches 's', which the same call can also write to
    # CHECK: :[[@LINE+1]]:{{.*}} note: the writable access is through this argument
    s.write(s)


def variadic_alias(mut *xs: Int):
    var n = 1
    # CHECK: :[[@LINE+2]]:{{.*}} error: this argument reaches 'n', which the same call can also write to
    # CHECK: :[[@LINE+1]]:{{.*}} note: the writable access is through this argument
    variadic_alias(n, n)
