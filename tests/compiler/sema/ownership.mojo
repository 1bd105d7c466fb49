# Copies, moves, exclusivity and references that are refused.
# RUN: not %fervor build --max-errors 0 --emit kgen -o %t %s 2>&1 \
# RUN:   | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning:

@fieldwise_init
struct Pair(Movable):
    var left: List[Int]
    var right: List[Int]

    def look(self):
        pass


@fieldwise_init
struct Permit(not Deinitable else "call 'hand_in()'"):
    def hand_in(deinit self):
        pass


def take(var xs: List[Int]):
    pass


def may_fail() raises:
    pass


def after_move(var xs: List[Int]):
    take(xs^)
    # CHECK: :[[@LINE+2]]:{{.*}} error: use of moved value 'xs'
    # CHECK: :[[@LINE-2]]:{{.*}} note: 'xs' was moved here, which left it uninitialized
    print(len(xs))


def moved_in_a_loop(var xs: List[Int]):
    for _ in range(2):
        # CHECK: :[[@LINE+2]]:{{.*}} error: use of moved value 'xs'
        # CHECK: :[[@LINE+1]]:{{.*}} note: 'xs' was moved here, in an earlier round of the loop, which left it uninitialized
        take(xs^)


def moved_on_one_path(var xs: List[Int], flag: Bool):
    if flag:
        take(xs^)
    # CHECK: :[[@LINE+2]]:{{.*}} error: use of moved value 'xs'
    # CHECK: :[[@LINE-2]]:{{.*}} note: 'xs' was moved here, which left it uninitialized
    print(len(xs))


def set_on_one_path():
    var n: Int
    try:
        may_fail()
        n = 1
    except:
        pass
    # CHECK: :[[@LINE+2]]:{{.*}} error: use of uninitialized value 'n'
    # CHECK: :[[@LINE-7]]:{{.*}} note: 'n' is not initialized on every path from here
    print(n)


def field_moved(var p: Pair):
    take(p.left^)
    # CHECK: :[[@LINE+2]]:{{.*}} error: use of 'p' while its field 'p.left' is moved out
    # CHECK: :[[@LINE-2]]:{{.*}} note: 'p.left' was moved here, which left it uninitialized
    p.look()


def field_not_refilled(var p: Pair):
    # CHECK: :[[@LINE+3]]:{{.*}} error: cannot destroy 'p' while its field 'p.left' is moved out; give the field a new value first
    # CHECK: :[[@LINE+2]]:{{.*}} note: 'p.left' was moved here
    # CHECK: :[[@LINE-3]]:{{.*}} note: 'p' is declared here
    take(p.left^)


def mut_not_refilled(mut xs: List[Int]) raises:
    take(xs^)
    # CHECK: :[[@LINE+3]]:{{.*}} error: 'xs' is uninitialized when the function raises, but a 'mut' argument must keep a value
    # CHECK: :[[@LINE-2]]:{{.*}} note: 'xs' was moved here, which left it uninitialized
    # CHECK: :[[@LINE-4]]:{{.*}} note: in the function declared here
    may_fail()
    xs = []


def fields_do_not_make_a_value():
    var p: Pair
    # CHECK: :[[@LINE+3]]:{{.*}} error: cannot set 'p.left' while 'p' is uninitialized: setting its fields does not make it a value
    # CHECK: :[[@LINE-2]]:{{.*}} note: 'p' is not initialized on every path from here
    # CHECK: :[[@LINE+3]]:{{.*}} note: 'p' is used here
    p.left = []
    p.right = []
    p.look()


struct Forgetful:
    var a: Int
    var b: Int

    # CHECK: :[[@LINE+1]]:{{.*}} error: field 'self.b' is not initialized when '__init__' returns
    def __init__(out self):
        self.a = 1

    def __init__(out self, a: Int):
        self.a = a
        # CHECK: :[[@LINE+2]]:{{.*}} error: use of 'self' while its field 'self.b' is uninitialized
        # CHECK: :[[@LINE-3]]:{{.*}} note: 'self.b' is not initialized on every path from here
        self.show()
        self.b = a

    def show(self):
        pass


def unset_result(flag: Bool, out n: Int):
    if flag:
        # CHECK: :[[@LINE+2]]:{{.*}} error: use of uninitialized value 'n'
        # CHECK: :[[@LINE-3]]:{{.*}} note: 'n' is not initialized on every path from here
        return
    n = 1


def captured_by_move(var xs: List[Int]):
    def inner() {xs^}:
        pass

    # CHECK: :[[@LINE+2]]:{{.*}} error: use of moved value 'xs'
    # CHECK: :[[@LINE-4]]:{{.*}} note: 'xs' was moved here, which left it uninitialized
    print(len(xs))


def moved_under_a_closure(var xs: List[Int]):
    def inner() {xs}:
        print(len(xs))

    take(xs^)
    # CHECK: :[[@LINE+2]]:{{.*}} error: use of a reference to 'xs' after it was moved
    # CHECK: :[[@LINE-2]]:{{.*}} note: 'xs' was moved here, which left it uninitialized
    inner()


def moved_under_a_view(var xs: List[Int]):
    var view = Span(xs)
    take(xs^)
    # CHECK: :[[@LINE+2]]:{{.*}} error: use of a reference to 'xs' after it was moved
    # CHECK: :[[@LINE-2]]:{{.*}} note: 'xs' was moved here, which left it uninitialized
    print(view[0])


def invalidated(mut xs: List[String]):
    ref first = xs[0]
    xs.append("more")
    # CHECK: :[[@LINE+2]]:{{.*}} error: use of a reference into 'xs' that was invalidated
    # CHECK: :[[@LINE-2]]:{{.*}} note: 'xs' is changed here, which may move or destroy what it holds
    print(first)


def invalidated_through_its_holder(mut p: Pair):
    ref first = p.left[0]
    p = Pair([], [])
    # CHECK: :[[@LINE+2]]:{{.*}} error: use of a reference into 'p.left' that was invalidated
    # CHECK: :[[@LINE-2]]:{{.*}} note: 'p' is changed here, which may move or destroy what it holds
    print(first)


def invalidated_in_a_dict(mut d: Dict[Int, String]) raises:
    ref value = d[0]
    d[1] = "more"
    # CHECK: :[[@LINE+2]]:{{.*}} error: use of a reference into 'd' that was invalidated
    # CHECK: :[[@LINE-2]]:{{.*}} note: 'd' is changed here, which may move or destroy what it holds
    print(value)


def grown_while_iterating(mut xs: List[Int]):
    # CHECK: :[[@LINE+2]]:{{.*}} error: use of a reference into 'xs' that was invalidated
    # CHECK: :[[@LINE+2]]:{{.*}} note: 'xs' is changed here, which may move or destroy what it holds
    for x in xs:
        xs.append(1)


def abandoned():
    # CHECK: :[[@LINE+2]]:{{.*}} error: 'p' is abandoned without being explicitly destroyed: call 'hand_in()'
    # CHECK: :[[@LINE+1]]:{{.*}} note: it is not consumed after this
    var p = Permit()


def abandoned_when_raising() raises:
    # CHECK: :[[@LINE+2]]:{{.*}} error: 'p' is abandoned without being explicitly destroyed: call 'hand_in()'
    # CHECK: :[[@LINE+2]]:{{.*}} note: it is not consumed if this call raises
    var p = Permit()
    may_fail()
    p^.hand_in()


# CHECK: :[[@LINE+1]]:{{.*}} error: 'x' is abandoned without being explicitly destroyed: its type 'T' is not known to be 'Deinitable'
def generic_drop[T: Movable](var x: T):
    pass


# CHECK: :[[@LINE+1]]:{{.*}} error: 'xs' is abandoned without being explicitly destroyed: its type 'List[Permit]' is not 'Deinitable'
def linear_elements(var xs: List[Permit]):
    pass


def linear_field_left(var w: Holder):
    w^.close()


struct Holder(not Deinitable):
    var permit: Permit

    # CHECK: :[[@LINE+1]]:{{.*}} error: 'self.permit' is abandoned without being explicitly destroyed: call 'hand_in()'
    def close(deinit self):
        pass


def span_invalidated(mut s: String):
    var v = s[byte=0:1]
    s += "more"
    # CHECK: :[[@LINE+2]]:{{.*}} error: use of a reference into 's' that was invalidated
    # CHECK: :[[@LINE-2]]:{{.*}} note: 's' is changed here, which may move or destroy what it holds
    print(v)


def list_slice_invalidated(mut xs: List[Int]):
    var v = xs[0:1]
    xs.append(1)
    # CHECK: :[[@LINE+2]]:{{.*}} error: use of a reference into 'xs' that was invalidated
    # CHECK: :[[@LINE-2]]:{{.*}} note: 'xs' is changed here, which may move or destroy what it holds
    print(v[0])


def closure_invalidates(mut xs: List[String]):
    def grow() {mut xs}:
        xs.append("a")

    ref first = xs[0]
    grow()
    # CHECK: :[[@LINE+2]]:{{.*}} error: use of a reference into 'xs' that was invalidated
    # CHECK: :[[@LINE-2]]:{{.*}} note: 'xs' is changed here, which may move or destroy what it holds
    print(first)


def pointer_invalidates(mut xs: List[String]):
    var p = Pointer(to=xs)
    ref first = xs[0]
    p[].append("a")
    # CHECK: :[[@LINE+2]]:{{.*}} error: use of a reference into 'xs' that was invalidated
    # CHECK: :[[@LINE-2]]:{{.*}} note: 'xs' is changed here, which may move or destroy what it holds
    print(first)


def double_move(var xs: List[Int]):
    # CHECK: :[[@LINE+2]]:{{.*}} error: use of moved value 'xs'
    # CHECK: :[[@LINE+1]]:{{.*}} note: 'xs' was moved here, which left it uninitialized
    var t = (xs^, xs^)


def captures_uninitialised():
    var n: Int

    # CHECK: :[[@LINE+2]]:{{.*}} error: use of uninitialized value 'n'
    # CHECK: :[[@LINE-3]]:{{.*}} note: 'n' is not initialized on every path from here
    def inner() {n}:
        print(n)

    inner()


def move_in_comptime_for(var xs: List[Int]):
    comptime for _ in range(2):
        # CHECK: :[[@LINE+2]]:{{.*}} error: use of moved value 'xs'
        # CHECK: :[[@LINE+1]]:{{.*}} note: 'xs' was moved here, in an earlier round of the loop, which left it uninitialized
        take(xs^)


def move_in_finally(var xs: List[Int]):
    try:
        take(xs^)
    finally:
        # CHECK: :[[@LINE+2]]:{{.*}} error: use of moved value 'xs'
        # CHECK: :[[@LINE-3]]:{{.*}} note: 'xs' was moved here, which left it uninitialized
        print(len(xs))


struct Wrapper[T: AnyType]:
    var x: Self.T


# CHECK: :[[@LINE+1]]:{{.*}} error: 'p' is abandoned without being explicitly destroyed: its type 'Wrapper[T]' is not known to be 'Deinitable'
def drops[T: AnyType](var p: Wrapper[T]):
    pass


@fieldwise_init
struct Linear(not Deinitable):
    pass


def discards():
    # CHECK: :[[@LINE+2]]:{{.*}} error: a temporary is abandoned without being explicitly destroyed: its type 'Linear' is not 'Deinitable'
    # CHECK: :[[@LINE+1]]:{{.*}} note: it is not consumed after this
    _ = Linear()


def tstring_moved(var xs: List[Int]):
    var t = t"{xs}"
    take(xs^)
    # CHECK: :[[@LINE+2]]:{{.*}} error: use of a reference to 'xs' after it was moved
    # CHECK: :[[@LINE-2]]:{{.*}} note: 'xs' was moved here, which left it uninitialized
    print(t)


@explicit_destroy("call 'finish()'")
@fieldwise_init
struct Job(not Deinitable):
    pass


def unfinished():
    # CHECK: :[[@LINE+2]]:{{.*}} error: 'job' is abandoned without being explicitly destroyed: call 'finish()'
    # CHECK: :[[@LINE+1]]:{{.*}} note: it is not consumed after this
    var job = Job()
