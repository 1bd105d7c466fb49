# Errors, closures and patterns that are refused.
# RUN: not %fervor build --max-errors 0 --emit kgen -o %t %s 2>&1 \
# RUN:   | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning:

@fieldwise_init
struct Fault(Movable):
    var n: Int


def plain() raises:
    pass


def typed() raises Fault:
    pass


def unhandled():
    # CHECK: :[[@LINE+2]]:{{.*}} error: this call may raise, and the function is not declared 'raises'
    # CHECK: :[[@LINE-2]]:{{.*}} note: add 'raises' to this function, or handle the error with 'try'
    plain()
    # CHECK: :[[@LINE+2]]:{{.*}} error: this raises, and the function is not declared 'raises'
    # CHECK: :[[@LINE-5]]:{{.*}} note: add 'raises' to this function, or handle the error with 'try'
    raise "no"


def wrong_error_type() raises Fault:
    # CHECK: :[[@LINE+1]]:{{.*}} error: this raises 'Error', and only 'Fault' can be raised here
    plain()
    # CHECK: :[[@LINE+1]]:{{.*}} error: this raises the literal "text", and only 'Fault' can be raised here
    raise "text"


def two_error_types():
    try:
        typed()
        # CHECK: :[[@LINE+1]]:{{.*}} error: this raises 'Error', and only 'Fault' can be raised here
        plain()
    except:
        pass


def unprintable_error() raises:
    # CHECK: :[[@LINE+1]]:{{.*}} error: this raises 'Fault', and only 'Error' can be raised here
    typed()


def nothing_to_raise() raises:
    # CHECK: :[[@LINE+1]]:{{.*}} error: a bare 'raise' is allowed only inside 'except'
    raise


def error_is_not_copied() raises Fault:
    try:
        typed()
    except e:
        # CHECK: :[[@LINE+1]]:{{.*}} error: cannot copy a value of type 'Fault' implicitly; transfer it with '^'
        raise e


def finally_handles_nothing():
    try:
        # CHECK: :[[@LINE+2]]:{{.*}} error: this call may raise, and the function is not declared 'raises'
        # CHECK: :[[@LINE-3]]:{{.*}} note: add 'raises' to this function, or handle the error with 'try'
        plain()
    finally:
        pass


def else_is_not_guarded():
    try:
        plain()
    except:
        pass
    else:
        # CHECK: :[[@LINE+2]]:{{.*}} error: this call may raise, and the function is not declared 'raises'
        # CHECK: :[[@LINE-7]]:{{.*}} note: add 'raises' to this function, or handle the error with 'try'
        plain()


def error_names_a_local():
    try:
        var n = 1
        # CHECK: :[[@LINE+1]]:{{.*}} error: the error refers to 'n', which does not outlive the 'try' block
        raise Pointer(to=n)
    except:
        pass


def uncaptured():
    var n = 1

    def inner() -> Int:
        # CHECK: :[[@LINE+1]]:{{.*}} error: 'n' belongs to the enclosing function; add it to the capture list, as in '{imm n}'
        return n


def read_only_capture():
    var n = 1

    def inner() {n}:
        # CHECK: :[[@LINE+1]]:{{.*}} error: cannot assign here: 'n' is immutable; an argument needs 'mut' or 'var', and a loop's target 'ref' or 'var'
        n += 1


def mut_capture_of_immutable(n: Int):
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot capture 'n' by 'mut': it may be immutable
    def inner() {mut n}:
        pass


def unknown_capture():
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot capture 'nothing': it is not a local variable
    def inner() {nothing}:
        pass


def copy_capture(f: Fault):
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot copy a value of type 'Fault' implicitly; transfer it with '^'
    def inner() {var f}:
        pass


def closure_is_not_thin(n: Int):
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot convert 'closure lambda' to 'def() thin -> Int': it captures values, so it is not 'thin'
    var f: def() thin -> Int = lambda -> Int: n
    # CHECK: :[[@LINE+1]]:{{.*}} error: a lambda that captures values cannot be a compile-time value
    comptime g = lambda -> Int: n


def lambda_infers_nothing():
    # CHECK: :[[@LINE+1]]:{{.*}} error: this function has no result, so it cannot return 'Int'; declare one with '->'
    var f = lambda (n: Int): n + 1


def run(f: Some[def(Int) -> Int]):
    pass


@fieldwise_init
struct Callable:
    def __call__(self, n: Int) -> Int:
        return n


def wrong_signatures():
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'run': 'def(s: String) thin -> Int' does not conform to 'def(Int) -> Int'
    run(lambda (s: String) -> Int: 1)
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'run': 'def(n: Int) raises thin -> Int' does not conform to 'def(Int) -> Int'
    run(lambda (n: Int) raises -> Int: 1)
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot call 'run': 'Callable' does not conform to 'def(Int) -> Int'
    run(Callable())
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot convert the function 'plain' of type 'def() raises thin -> None' to 'def() thin -> None'
    var f: def() thin = plain
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot convert the function 'wrong_signatures' of type 'def() thin -> None' to 'def() thin abi("C") -> None'
    var g: def() thin abi("C") = wrong_signatures


struct Callback:
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'def(Int) -> Int' is a trait, not a type; add 'thin' for a function pointer, or use it as the bound of a parameter, or in 'Some[...]'
    var f: def(Int) -> Int


def needs[n: Int]() where n > 0:
    pass


def weaker_clause():
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot convert the function 'needs' of type 'def[n: Int]() thin -> None where n >= 1' to 'def[n: Int]() thin -> None'
    comptime f: def[n: Int]() thin -> None = needs


def patterns(n: Int, o: Optional[Int], t: Tuple[Int, Int], f: Fault):
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot apply '==' to 'Int' and the literal "text"
    if case "text" = n:
        pass
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'Optional[Int]' has no case 'Sone'; did you mean 'None'?
    if case .Sone(x) = o:
        print(x)
    # CHECK: :[[@LINE+1]]:{{.*}} error: cannot unpack 2 values into 3 targets
    if case (a, b, c) = t:
        print(a, b, c)
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'Fault' has no member 'm'
    if case Fault(m=1) = f:
        pass
    # CHECK: :[[@LINE+1]]:{{.*}} error: 'Fault' has no member '__len__'
    if case [d] = f:
        print(d)
    # CHECK: :[[@LINE+2]]:{{.*}} error: 'e' is already defined in this scope
    # CHECK: :[[@LINE+1]]:{{.*}} note: the earlier one is here
    if case (e, e) = t:
        pass
    if case .Some(i) = o:
        # CHECK: :[[@LINE+1]]:{{.*}} error: cannot assign here: 'i' is immutable; an argument needs 'mut' or 'var', and a loop's target 'ref' or 'var'
        i += 1
    # CHECK: :[[@LINE+1]]:{{.*}} error: unknown name 'i'
    print(i)


def alternatives_differ(t: Tuple[Int, String]):
    # CHECK: :[[@LINE+1]]:{{.*}} error: each alternative must bind the same names, with the same types
    if case (x, "a") | (0, x) = t:
        pass


def alternatives_bind_other_names(t: Tuple[Int, Int]):
    # CHECK: :[[@LINE+1]]:{{.*}} error: each alternative must bind the same names, with the same types
    if case (g, 0) | (0, h) = t:
        pass


def alternative_binds_nothing(t: Tuple[Int, Int]):
    # CHECK: :[[@LINE+1]]:{{.*}} error: each alternative must bind the same names, with the same types
    if case (g, 0) | (0, 1) = t:
        pass


def two_stars(xs: List[Int]):
    # CHECK: :[[@LINE+1]]:{{.*}} error: a list pattern can have only one '*'
    if case [*a, *b] = xs:
        pass


def comptime_var[n: Int]():
    comptime match n:
    # CHECK: :[[@LINE+1]]:{{.*}} error: a compile-time pattern binds parameters, and cannot use 'var'
    case var m:
        pass


# CHECK: :[[@LINE+1]]:{{.*}} error: this function can reach its end without a 'return' of 'Int'
def incomplete(n: Int) -> Int:
    match n:
    case 1:
        return 1
