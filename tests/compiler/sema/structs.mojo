# Structs, traits and decorators that are refused.
# RUN: not %fervor build --max-errors 0 --emit kgen -o %t %s 2> %t.err
# RUN: FileCheck %s < %t.err
# RUN: grep -c ': error: ' %t.err | grep -x 41

trait Shape:
    comptime sides: Int

    def area(self) -> Int: ...


# CHECK-DAG: :[[@LINE+2]]:{{.*}} error: 'NoMethod' does not conform to 'Shape': it has no method 'area' of the type 'def(self: NoMethod) thin -> Int'
# CHECK-DAG: :[[@LINE-4]]:{{.*}} note: the trait requires it here
struct NoMethod(Shape):
    comptime sides = 1


# CHECK-DAG: :[[@LINE+2]]:{{.*}} error: 'NoMember' does not conform to 'Shape': it has no 'comptime' member 'sides' that is 'Int'
# CHECK-DAG: :[[@LINE-12]]:{{.*}} note: the trait requires it here
struct NoMember(Shape):
    def area(self) -> Int:
        return 1


# CHECK-DAG: :[[@LINE+3]]:{{.*}} error: 'WrongResult' does not conform to 'Shape': it has no method 'area' of the type 'def(self: WrongResult) thin -> Int'
# CHECK-DAG: :[[@LINE-17]]:{{.*}} note: the trait requires it here
# CHECK-DAG: :[[@LINE+4]]:{{.*}} note: this one has the type 'def(self: WrongResult) thin -> Float64'
struct WrongResult(Shape):
    comptime sides = 1

    def area(self) -> Float64:
        return 1


# CHECK-DAG: :[[@LINE+3]]:{{.*}} error: 'WrongEffects' does not conform to 'Shape': it has no method 'area' of the type 'def(self: WrongEffects) thin -> Int'
# CHECK-DAG: :[[@LINE-27]]:{{.*}} note: the trait requires it here
# CHECK-DAG: :[[@LINE+4]]:{{.*}} note: this one has the type 'def(mut self: WrongEffects) raises thin -> Int'
struct WrongEffects(Shape):
    comptime sides = 1

    def area(mut self) raises -> Int:
        return 1


# CHECK-DAG: :[[@LINE+2]]:{{.*}} error: 'WrongMember' does not conform to 'Shape': it has no 'comptime' member 'sides' that is 'Int'
# CHECK-DAG: :[[@LINE-39]]:{{.*}} note: the trait requires it here
struct WrongMember(Shape):
    comptime sides = "three"

    def area(self) -> Int:
        return 1


@fieldwise_init
struct Undeclared:
    comptime sides = 1

    def area(self) -> Int:
        return 1


def measure(s: Some[Shape]):
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: cannot call 'measure': 'Undeclared' does not conform to 'Shape'
    measure(Undeclared())


trait One:
    def name(self):
        pass


trait Other:
    def name(self):
        pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'Competing' must define 'name' itself: 'One' and 'Other' both give it a default
struct Competing(One, Other):
    pass


trait PassResult:
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: this function can reach its end without a 'return' of 'Int'
    def get(self) -> Int:
        pass


trait WithClause:
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: a trait's method cannot have a 'where' clause
    def get[n: Int](self) where n > 0: ...


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: the declaration of 'Circular' depends on itself
trait Circular(Circular):
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: expected a trait, and got the type 'String'
struct Inherits(String):
    pass


struct Fields:
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'Shape' is a trait, not a type; use it as the bound of a parameter, or in 'Some[...]'
    var a: Shape
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'Some' is allowed only in the type of an argument
    var b: Some[Shape]
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: the type 'List[T]' needs a value for its parameter 'T'
    var c: List


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'Itself' contains itself, through its field 'next'; hold it behind a pointer or in a 'List'
struct Itself:
    var next: Itself


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'ThroughOptional' contains itself, through its field 'next'; hold it behind a pointer or in a 'List'
struct ThroughOptional:
    var next: Optional[ThroughOptional]


struct NoSelf:
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: a method takes 'self' first; or else mark it '@staticmethod'
    def method():
        pass


struct NoInitializer:
    var n: Int


def instantiate():
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'NoInitializer' has no initializer that fits this call; add '@fieldwise_init' or an '__init__' method
    _ = NoInitializer(1)


struct BareField:
    var n: Int

    def get(self) -> Int:
        # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: unknown name 'n'; did you mean 'self.n'?
        return n


struct InitWithoutOut:
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: an initializer takes 'out self' first
    def __init__(self):
        pass


struct Unique:
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'CopyOfUnique' cannot be 'Copyable': its field 'u' has the type 'Unique', which is not 'Copyable'; write the method yourself
struct CopyOfUnique(Copyable):
    var u: Unique


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'ImplicitList' cannot be 'ImplicitlyCopyable': its field 'xs' has the type 'List[Int]', which is not 'ImplicitlyCopyable'; write the copy initializer yourself
struct ImplicitList(ImplicitlyCopyable):
    var xs: List[Int]


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'InRegisters' cannot be 'RegisterPassable': its field 'xs' has the type 'List[Int]', which is not 'RegisterPassable'
struct InRegisters(RegisterPassable):
    var xs: List[Int]


struct RaisingDestructor:
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: a copy, a move or a destructor cannot raise
    def __deinit__(deinit self) raises:
        pass


struct RaisingCopy(Copyable):
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: a copy, a move or a destructor cannot raise
    def __init__(out self, *, copy: Self) raises:
        pass


struct DestructorWithArgument:
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: '__deinit__' takes only 'deinit self'
    def __deinit__(deinit self, n: Int):
        pass


struct CustomMove(RegisterPassable):
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'CustomMove' is passed in registers, and cannot have this method
    def __init__(out self, *, deinit move: Self):
        pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'Fixed' both has and refuses 'Movable'
struct Fixed(RegisterPassable, not Movable):
    pass


struct TrivialDestructor(TrivialRegisterPassable):
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'TrivialDestructor' is passed in registers, and cannot have this method
    def __deinit__(deinit self):
        pass


# CHECK-DAG: :[[@LINE+2]]:{{.*}} error: 'StrongWitness' does not conform to 'Sized': it has no method '__len__' of the type 'def(self: StrongWitness[T]) thin -> Int'
# CHECK-DAG: :[[@LINE+2]]:{{.*}} note: this one has the type 'def(self: StrongWitness[T]) thin -> Int where conforms_to(T, Sized)'
struct StrongWitness[T: AnyType](Sized):
    def __len__(self) -> Int where conforms_to(Self.T, Sized):
        return 0


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'String' already conforms to 'Writable'
__extension String(Writable):
    pass


@fieldwise_init("implicit")
# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: '@fieldwise_init("implicit")' needs exactly one field
struct TwoFields:
    var a: Int
    var b: Int


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: an alignment must be a power of two, up to 2 ** 29
@align(3)
struct OddAlignment:
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: '@fieldwise_int' is not a decorator of this kind of declaration; did you mean 'fieldwise_init'?
@fieldwise_int
struct Misspelt:
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: only a method can be a '@staticmethod'
@staticmethod
def free_static():
    pass


# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: '@fieldwise_init' is not a decorator of this kind of declaration
@fieldwise_init
def on_a_function():
    pass


struct ImplicitPair:
    @implicit
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: an '@implicit' initializer must be callable with one argument
    def __init__(out self, a: Int, b: Int):
        pass


@inline(.never)
# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: this conflicts with the function's other inlining decorator
@always_inline
def conflicting():
    pass


@always_inline("builtin")
# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: an '@always_inline("builtin")' function cannot have control flow
def branching(n: Int) -> Int:
    if n > 0:
        return 1
    return 0


@export
# CHECK-DAG: :[[@LINE+1]]:{{.*}} error: an exported function cannot have parameters, even hidden ones
def generic_export[n: Int]() abi("C"):
    pass


@unavailable("use 'measure'")
def gone(): ...


def uses_gone():
    # CHECK-DAG: :[[@LINE+1]]:{{.*}} error: 'gone' is unavailable: use 'measure'
    gone()
