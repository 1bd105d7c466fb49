# Programs that compile with a warning.
# RUN: %fervor build --max-errors 0 --emit kgen -o %t %s 2>&1 \
# RUN:   | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning:

def number() -> Int:
    return 1


def ignored():
    # CHECK: :[[@LINE+1]]:{{.*}} warning: this 'Int' is not used; assign it to '_' to say so
    number()
    _ = number()
    # CHECK: :[[@LINE+1]]:{{.*}} warning: this 'Bool' is not used; assign it to '_' to say so
    1 == number()


def look(s: String):
    pass


def pointless_transfers(var s: String, var n: Int):
    # CHECK: :[[@LINE+1]]:{{.*}} warning: '^' does nothing here: the callee only borrows 's'
    look(s^)
    # CHECK: :[[@LINE+1]]:{{.*}} warning: '^' does nothing here: 'Int' is trivial, and is copied
    var m = n^
    print(m, n)


def missing_cases(o: Optional[Int], flag: Bool):
    # CHECK: :[[@LINE+1]]:{{.*}} warning: this 'match' does not cover every case of 'Optional[Int]'
    match o:
    case .Some(_):
        pass
    # CHECK: :[[@LINE+1]]:{{.*}} warning: this 'match' does not cover every case of 'Bool'
    match flag:
    case True:
        pass


def guarded_case(o: Optional[Int]):
    # CHECK: :[[@LINE+1]]:{{.*}} warning: this 'match' does not cover every case of 'Optional[Int]'
    match o:
    case .Some(n) if n > 0:
        pass
    case .None:
        pass


def unreachable_cases(n: Int, flag: Bool):
    match n:
    case _:
        pass
    # CHECK: :[[@LINE+1]]:{{.*}} warning: this case cannot be reached: the earlier ones match every value
    case 1:
        pass
    match flag:
    case True:
        pass
    case False:
        pass
    # CHECK: :[[@LINE+1]]:{{.*}} warning: this case cannot be reached: the earlier ones match every value
    case True:
        pass


def repeated_literal(n: Int):
    match n:
    case 1:
        pass
    # CHECK: :[[@LINE+1]]:{{.*}} warning: this case cannot be reached: an earlier one has the same value
    case 1:
        pass


# CHECK: :[[@LINE+1]]:{{.*}} warning: 'Movable' is redundant here: 'Copyable' implies it
def redundant[T: Copyable & Movable]():
    pass


@deprecated("count by hand")
def old_function():
    pass


@deprecated(use=number)
def renamed() -> Int:
    return 1


@deprecated("no longer needed")
struct OldStruct:
    pass


@deprecated("no longer needed")
trait OldTrait:
    pass


@deprecated("use 2")
comptime OLD = 1


# CHECK: :[[@LINE+1]]:{{.*}} warning: 'OldTrait' is deprecated: no longer needed
def uses[T: OldTrait]():
    # CHECK: :[[@LINE+1]]:{{.*}} warning: 'old_function' is deprecated: count by hand
    old_function()
    # CHECK: :[[@LINE+1]]:{{.*}} warning: 'old_function' is deprecated: count by hand
    old_function()
    # CHECK: :[[@LINE+1]]:{{.*}} warning: 'renamed' is deprecated: use 'number'
    _ = renamed()
    # CHECK: :[[@LINE+1]]:{{.*}} warning: 'OldStruct' is deprecated: no longer needed
    comptime S = OldStruct
    # CHECK: :[[@LINE+1]]:{{.*}} warning: 'OLD' is deprecated: use 2
    _ = OLD


struct Seconds:
    @implicit(deprecated=True)
    def __init__(out self, n: Int):
        pass


def converts(n: Int):
    _ = Seconds(n)
    # CHECK: :[[@LINE+1]]:{{.*}} warning: the implicit conversion to 'Seconds' is deprecated
    var s: Seconds = n
    _ = s


# CHECK: :[[@LINE+1]]:{{.*}} warning: the docstring describes 'cuont', which is not an argument of the function
def documented(count: Int):
    """Does nothing.

    Args:
        cuont: How often.
    """
    pass


# CHECK: :[[@LINE+1]]:{{.*}} warning: the docstring has 'Raises:', and the function does not raise
def claims_to_raise():
    """Does nothing.

    Raises:
        Never.
    """
    pass


# CHECK: :[[@LINE+1]]:{{.*}} warning: the docstring has 'Returns:', and the function has no result
def claims_a_result():
    """Does nothing.

    Returns:
        Something.
    """
    pass
