# Parameters, constraints and generic bodies that are refused.
# RUN: not %fervor build --max-errors 0 --emit kgen -o %t %s 2>&1 \
# RUN:   | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning:

def positive[n: Int]() where n > 0 else "the count must be positive":
    pass


@fieldwise_init
struct Grid[rows: Int, columns: Int]:
    pass


def body_is_checked[T: Copyable](a: T, b: T):
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'T' does not support '+': it has no '__add__' method
    _ = a + b
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'T' has no member 'grow': all that is known of it is 'Copyable'
    a.grow()
    # CHECK: :[[@LINE+1]]:{{.*}} error: no overload of 'print' fits this call
    print(a)
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot convert 'T' to 'Int'
    var n: Int = a


def pair[T: AnyType](a: T, b: T):
    pass


def uninferable[T: AnyType]():
    pass


def inference(n: Int, s: String):
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'pair': the argument 'b' needs 'Int', and got 'String'
    pair(n, s)
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'uninferable': cannot infer the parameter 'T'
    uninferable()
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'uninferable': the parameter 'T' needs a complete type, and got the literal 1
    uninferable[1]()
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'positive': the parameter 'n' needs 'Int', and got the type 'Int'
    positive[Int]()
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'n' is not known until run time, and a compile-time value is needed here
    positive[n]()


def binding():
    # CHECK: :[[@LINE+1]]:{{.*}} error: the type 'Grid[1, columns]' needs a value for its parameter 'columns'
    var a: Grid[1]
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot bind the parameters of 'Grid': too many parameters are given
    var b: Grid[1, 2, 3]
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot bind the parameters of 'Grid': it has no parameter named 'colums'; did you mean 'columns'?
    var c: Grid[1, colums=2]
    # CHECK: :[[@LINE+1]]:{{.*}} error: the type 'Grid[1, columns]' needs a value for its parameter 'columns'
    var d: Grid[1, _]
    # CHECK: :[[@LINE+1]]:{{.*}} error: the type 'Dict[String, V]' needs a value for its parameter 'V'
    var e: Dict[String]
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot convert 'Grid[2, 1]' to 'Grid[1, 2]'
    var f: Grid[1, 2] = Grid[2, 1]()


def violated():
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'positive': this violates the constraint 'n > 0': the count must be positive
    positive[0]()


def no_evidence[n: Int]():
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'positive': there is no evidence for the constraint 'n > 0': the count must be positive
    positive[n]()


def no_order[n: Int]() where n >= 2:
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'positive': there is no evidence for the constraint 'n > 0': the count must be positive
    positive[n]()


def no_negation[n: Int]() where not (n < 1):
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'positive': there is no evidence for the constraint 'n > 0': the count must be positive
    positive[n]()


def wrong_branch[n: Int]():
    comptime if n > 0:
        comptime assert n < 9
    else:
        # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'positive': there is no evidence for the constraint 'n > 0': the count must be positive
        positive[n]()


def run_time_evidence[n: Int]():
    if n > 0:
        # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'positive': there is no evidence for the constraint 'n > 0': the count must be positive
        positive[n]()


def assert_ends_with_its_block[n: Int, flag: Bool]():
    comptime if flag:
        comptime assert n > 0
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'positive': there is no evidence for the constraint 'n > 0': the count must be positive
    positive[n]()


def no_narrowing[n: Int](g: Grid[n, n]) -> Grid[4, 4]:
    comptime if n == 4:
        # CHECK: :[[@LINE+1]]:{{.*}} error: cannot convert 'Grid[n, n]' to 'Grid[4, 4]'
        return g
    return {}


struct Bounded[n: Int] where n < 10:
    pass


# CHECK: :[[@LINE+1]]:{{.*}} error: 'Bounded[10]' needs 'n < 10'
def struct_clause(x: Bounded[10]):
    pass


# CHECK: :[[@LINE+1]]:{{.*}} error: 'Bounded[n]' needs 'n < 10'
def struct_clause_unproved[n: Int](x: Bounded[n]):
    pass


comptime Small[n: Int] where n < 10 = n
# CHECK: :[[@LINE+1]]:{{.*}} error: 'Small' needs 'n < 10'
comptime TOO_BIG = Small[11]


def conditional_member(xs: List[Grid[1, 1]]):
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'copy': 'List[Grid[1, 1]]' does not conform to 'Copyable'
    _ = xs.copy()
    # CHECK: :[[@LINE+1]]:{{.*}} error: no overload of 'print' fits this call
    print(xs)
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot bind the parameters of 'Dict': 'Grid[1, 1]' does not conform to 'Hashable'
    var d = Dict[Grid[1, 1], Int]()


def run_time_values(n: Int, xs: List[Int]):
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'n' is not known until run time, and a compile-time value is needed here
    comptime k = n
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'n' is not known until run time, and a compile-time value is needed here
    comptime if n > 0:
        pass
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'xs' is not known until run time, and a compile-time value is needed here
    comptime for x in xs:
        pass
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'n' is not known until run time, and a compile-time value is needed here
    comptime assert n > 0


comptime TABLE: List[Int] = [1, 2]


def materialises(i: Int) -> Int:
    # CHECK: :[[@LINE+1]]:{{.*}} error: a compile-time 'List[Int]' does not copy implicitly to run time; use 'materialize[...]()'
    return TABLE[i]


def raising() raises -> Int:
    return 1


def raising_at_compile_time() raises:
    # CHECK: :[[@LINE+1]]:{{.*}} error: a function that may raise cannot be called in a compile-time expression; call it inside 'try', in a function of its own
    comptime k = raising()


def dead_branch_is_checked():
    comptime if False:
        # CHECK: :[[@LINE+1]]:{{.*}} error: cannot convert the literal "text" to 'Int'
        var n: Int = "text"


def infer_only[dt: DType, //](x: Scalar[dt]):
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'infer_only': too many parameters are given
    infer_only[DType.int8](Int8(1))


# CHECK: :[[@LINE+1]]:{{.*}} error: 'Writable' is a trait, not a type; use it as the bound of a parameter, or in 'Some[...]'
def trait_as_type(x: Writable):
    pass


# CHECK: :[[@LINE+1]]:{{.*}} error: 'AnyType' is a trait, not a type; use it as the bound of a parameter, or in 'Some[...]'
def returns_a_type() -> AnyType:
    return Int


def origin_of_a_temporary():
    # CHECK: :[[@LINE+1]]:{{.*}} error: this value is a temporary, and has no origin
    comptime o = origin_of(String())


# CHECK: :[[@LINE+1]]:{{.*}} error: the declaration of 'Forever' depends on itself
comptime Forever[n: Int]: Int = Forever[n + 1]
comptime NEVER = Forever[0]


def refinement_ends[T: AnyType](x: T):
    comptime if conforms_to(T, Writable) or conforms_to(T, Sized):
        # CHECK: :[[@LINE+1]]:{{.*}} error: no overload of 'print' fits this call
        print(x)


def comptime_capture(n: Int):
    def inner() {n} -> Int:
        return n
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'inner' is not known until run time, and a compile-time value is needed here
    comptime k = inner()
