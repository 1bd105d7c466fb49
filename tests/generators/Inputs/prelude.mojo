# Opens each file of random programs. model.py has the Python twin of what they call.
from std.math import ceil, floor
from std.sys import argv, is_defined


struct Ledger:
    """What one run has seen."""

    var values: UInt64
    var events: UInt64
    var alive: List[Bool]
    var misuses: Int

    def __init__(out self):
        self.values = 0
        self.events = 0
        self.alive = List[Bool]()
        self.misuses = 0

    @no_inline
    def birth(mut self) -> Int:
        self.events = self.events * 31 + 1
        self.alive.append(True)
        return len(self.alive) - 1

    @no_inline
    def use(mut self, id: Int):
        if id < 0 or id >= len(self.alive) or not self.alive[id]:
            self.misuses += 1

    @no_inline
    def death(mut self, id: Int):
        self.use(id)
        self.events = self.events * 31 + UInt64(id) + self.values
        self.alive[id] = False

    @no_inline
    def record(mut self, bits: UInt64):
        self.values = (self.values ^ bits ^ (bits >> 29)) * 1099511628211 + 1


comptime Book = Pointer[Ledger, MutUntrackedOrigin]


struct Tracked(ImplicitlyCopyable):
    """Lives in memory, and takes a new identity when it moves."""

    var book: Book
    var id: Int
    var value: Int

    def __init__(out self, book: Book, value: Int):
        self.book = book
        self.id = book[].birth()
        self.value = value

    def __init__(out self, *, copy: Self):
        self = Self(copy.book, copy.get())

    def __init__(out self, *, deinit move: Self):
        move.book[].death(move.id)
        self = Self(move.book, move.value)

    def __deinit__(deinit self):
        self.book[].death(self.id)

    def get(self) -> Int:
        self.book[].use(self.id)
        return self.value


struct Token(Copyable, RegisterPassable):
    """Moves as bits."""

    var book: Book
    var id: Int
    var value: Int

    def __init__(out self, book: Book, value: Int):
        self.book = book
        self.id = book[].birth()
        self.value = value

    def __init__(out self, *, copy: Self):
        self = Self(copy.book, copy.get())

    def __deinit__(deinit self):
        self.book[].death(self.id)

    def get(self) -> Int:
        self.book[].use(self.id)
        return self.value


@fieldwise_init
struct Pair(Copyable):
    var left: Tracked
    var right: Token

    def into_left(deinit self) -> Tracked:
        return self.left^


@fieldwise_init
struct Guard:
    var tracked: Tracked

    def __enter__(self):
        _ = note(self.tracked.book, self.tracked.get())

    def __exit__(self):
        _ = note(self.tracked.book, ~self.tracked.get())


def total(tracked: Tracked) -> Int:
    return tracked.get()


def total(token: Token) -> Int:
    return token.get()


def total(pair: Pair) -> Int:
    return pair.left.get() + pair.right.get()


def total(items: List[Tracked]) -> Int:
    var sum = 0
    for item in items:
        sum += item.get()
    return sum


def total(item: Optional[Tracked]) -> Int:
    return item.value().get() if item else 0


def code(error: Error) -> Int:
    return 0


def code(error: Tracked) -> Int:
    return error.get()


def check_Error(book: Book, value: Int) raises -> Int:
    if value % 7 == 3:
        raise Error("a message that is too long to be stored in place")
    return value


def check_Tracked(book: Book, value: Int) raises Tracked -> Int:
    if value % 7 == 3:
        raise Tracked(book, value)
    return value


def note[dtype: DType, n: SIMDLength, //](book: Book, value: SIMD[dtype, n]) -> SIMD[dtype, n]:
    """Records a value. The sign and payload of a NaN are not defined, so they are left out."""
    for i in range(n):
        var lane = value[i]
        comptime if dtype.is_floating_point():
            book[].record(lane.to_bits[DType.uint64]() if lane == lane else 1)
        else:
            book[].record(lane.cast[DType.uint64]())
    return value


def bounded[dtype: DType, n: SIMDLength, //](value: SIMD[dtype, n]) -> SIMD[dtype, n]:
    """Keeps the lanes that every integer type can hold."""
    return (value.ge(0) & value.lt(127)).select(value, SIMD[dtype, n](1))


@fieldwise_init
struct Outcome(TrivialRegisterPassable):
    var values: UInt64
    var events: UInt64
    var misuses: Int
    var leaks: Int


@no_inline
def observe(program: def(Book, Int) thin -> None, input: Int) -> Outcome:
    var ledger = Ledger()
    program(Pointer(to=ledger).unsafe_origin_cast[MutUntrackedOrigin](), input)
    var leaks = 0
    for alive in ledger.alive:
        leaks += Int(alive)
    return Outcome(ledger.values, ledger.events, ledger.misuses, leaks)


@no_inline
def show(mode: StaticString, number: Int, input: Int, outcome: Outcome):
    print(mode, number, input, outcome.values, outcome.events, outcome.misuses, outcome.leaks)


def report[program: def(Book, Int) thin -> None, number: Int, input: Int]():
    # The optimiser must not know the input.
    show("run", number, input, observe(program, input + len(argv()) - 1))
    comptime if is_defined["INTERPRET"]():
        show("comptime", number, input, comptime (observe(program, input)))
