# Declarations and patterns whose form is wrong.
# RUN: not %fervor build --max-errors 0 --emit kgen -o %t %s 2> %t.err
# RUN: FileCheck %s < %t.err
# RUN: grep -c ': error: ' %t.err | grep -x 48


def neither_type_nor_value():
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: this declaration needs a type or a value
    var x


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'a' is declared twice
def same_argument(a: Int, a: Int):
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'NO_VALUE' needs a value; only a trait can leave it out
comptime NO_VALUE: Int


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'b' needs a default, because it follows one
def default_order(a: Int = 1, b: Int):
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: a 'mut' argument cannot have a default
def mut_default(mut a: Int = 1):
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: a variadic input cannot have a default
def variadic_default(*a: Int = 1):
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: a function with an 'out' argument cannot also have a result type
def out_and_arrow(out r: Int) -> Int:
    r = 1


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: a function can have only one 'out' argument
def two_outs(out a: Int, out b: Int):
    a = 1


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: a function with abi("C") cannot raise
def c_raises() raises abi("C"):
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: only a function type can be 'thin'
def thin_declaration() thin:
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: expected the origin of the result, as in 'ref[self]', but found 'Int'
def ref_without_origin(x: Int) -> ref Int:
    return x


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'match' is reserved, and cannot name a free function
def match():
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: the message must be a string literal
def computed_message[n: Int]() where n > 0 else String("no"):
    pass


trait WithField:
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: a trait cannot have fields
    var n: Int


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: a trait cannot have parameters; declare a 'comptime' member
trait WithParameter[T: AnyType]:
    pass


struct FieldDefault:
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: a field cannot have a default value; set it in '__init__'
    var a: Int = 1


def nested_struct():
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: a struct, a trait or an extension can be declared only at module level
    struct Inner:
        pass


def capture_lists(n: Int):
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'n' is captured twice
    def b() {n, var n}:
        pass

    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: a capture list can have only one default
    def c() {imm, mut}:
        pass


def format_specifier(n: Int):
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: a t-string takes no format specifier; format the value first
    print(t"{n:>4}")


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: '__async' is not supported: async is unstable in Mojo 1.2
__async def later():
    pass


def deeper():
    if True:
        pass
      # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: the indentation of this line matches no enclosing block
      pass


def two_semicolons():
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: expected an expression, but found ';'
    pass;; pass


def empty_item():
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: expected an expression, but found ','
    print(1,, 2)


def stray_character():
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: unexpected character '?'
    print(1 ? 2)


def leading_zero():
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: a decimal integer cannot begin with '0'; an octal one begins with '0o'
    print(012)


def surrogate():
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: the escape is a surrogate or is beyond U+10FFFF
    print("\uD800")


def f_string(n: Int):
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: there are no f-strings; write a t-string, t"..."
    print(f"{n}")


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'out' is a convention, and cannot name an argument
def convention_as_name(out: Int):
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: '/' cannot come first
def slash_first(/, a: Int):
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: '*' cannot come last
def star_last(a: Int, *):
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: '//' marks infer-only parameters, and cannot stand among arguments
def infer_marker(a: Int, //):
    pass


def keyword_first():
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: a positional argument cannot follow a keyword argument
    print(sep="", 1)


def keyword_twice():
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: the keyword 'sep' is given twice
    print(sep="", sep="")


def mixed_braces():
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'key: value' pairs cannot be mixed with other items
    _ = {1: 2, 3}


def typed_except():
    try:
        pass
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'except' takes a name for the error, and no type filter
    except Error as e:
        pass


def lone_try():
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'try' needs an 'except' or a 'finally'
    try:
        pass


def missing_colon(n: Int):
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: expected ':' before the body, but found the end of the line
    if n > 0
        pass


def python_lambda():
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: the arguments of a lambda need parentheses and types
    var f = lambda x: x


def generator():
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: there are no generator expressions; put the comprehension in '[]'
    print(x for x in range(3))


def deleting(var n: Int):
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: Mojo 1.2 has no 'del' statement
    del n


def escaping_closure():
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: there are no 'escaping' closures; use a capture list
    def inner() escaping:
        pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: there are no '**' parameters
def keyword_parameters[**names: Int]():
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: there are no classes; declare a 'struct'
class Shape:
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: Mojo 1.2 has no 'enum' statement
enum Colour:
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: there are no global variables; use 'comptime' for a constant
var total = 0


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: only declarations can stand here; this statement belongs in a function
print("top level")


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: only declarations can stand here; this statement belongs in a function
comptime if True:
    comptime A = 1
