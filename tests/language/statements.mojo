# Declarations, destructuring, loops and `with`.
# RUN: %fervor -Werror %s
# RUN: %fervor -Werror -O0 %s

from std.testing import assert_equal, assert_raises, assert_true


def test_shadowing_and_late_initialisation() raises:
    var x = 1
    var word: String
    if x == 1:
        var before = x
        var x = String(x + before)
        word = x
    else:
        word = "other"
    assert_equal(String(x, word), "12")


def test_destructuring() raises:
    var a, (b, c) = 1, ("two", 3.0)
    var d: Int
    d, var e = 4, 5
    _, var f = (0, String("six"))
    a, d = d, a
    var p = var q = String("r")
    p += "!"
    assert_equal(String(a, b, c, d, e, f, p, q), "4two3.015sixr!r")
    var pair = (1, String("x"))
    ref first, second = pair
    first += 1
    second += "y"
    assert_equal(String(pair[0], pair[1]), "2xy")
    var s = String("left")
    var t = String("right")
    s, t = t, s
    assert_equal(s + t, "rightleft")


def test_list_destructuring() raises:
    var xs: List[Int] = [1, 2, 3, 4]
    var [first, *middle, last] = xs
    assert_equal(String(first, len(middle), middle[1], last), "1234")
    with assert_raises():
        var [a, b] = xs
        _ = a + b


def search(limit: Int) -> String:
    var log = String()
    for i in range(limit):
        var j = 0
        while j < i:
            j += 1
            if j == 2:
                break
        else:
            log += "w"
            continue
        if i == 3:
            break
    else:
        log += "f"
    return log


def test_loop_else() raises:
    assert_equal(search(0) + "," + search(3) + "," + search(5), "f,wwf,ww")


def test_loop_targets() raises:
    var words: List[String] = ["a", "b"]
    for ref w in words:
        w += "1"
    for var w in words:
        w += "2"
    var all = List[String]()
    for var w in words^:
        all.append(w^)
    var log = String()
    for i, (x, y) in enumerate(zip(all, range(5, 9))):
        log += String(i, x, y)
    assert_equal(log, "0a151b16")


@fieldwise_init
struct Guard[origin: MutOrigin]:
    var log: Pointer[String, Self.origin]
    var name: String

    def __enter__(self) -> String:
        self.log[] += "+" + self.name
        return self.name

    def __exit__(self):
        self.log[] += "-" + self.name


def leave(mut log: String, how: Int) raises -> Int:
    for _ in range(2):
        with Guard(Pointer(to=log), "a") as a, Guard(Pointer(to=log), a + "b"):
            if how == 0:
                break
            if how == 1:
                continue
            if how == 2:
                return 2
            raise "out"
    return 0


def test_exit_runs_on_every_way_out() raises:
    for how in range(4):
        var log = String()
        try:
            _ = leave(log, how)
        except:
            log += "!"
        assert_equal(log, "+a+ab-ab-a" * (2 if how == 1 else 1) + ("!" if how == 3 else ""))


@fieldwise_init
struct Lease:
    var id: Int

    def __enter__(var self) -> Self:
        return self^

    def renew(mut self):
        self.id += 1


def test_consuming_enter() raises:
    with Lease(1) as lease:
        lease.renew()
        assert_equal(lease.id, 2)


@fieldwise_init
struct Depth:
    var level: Int

    def __enter__(mut self):
        self.level += 1

    def __exit__(mut self):
        self.level += 10


def test_named_manager() raises:
    var depth = Depth(0)
    with depth:
        assert_equal(depth.level, 1)
    assert_equal(depth.level, 11)


def forever(n: Int) -> Int:
    var i = n
    while True:
        i += 1
        if i % 7 == 0:
            return i


def test_endless_loop_needs_no_return() raises:
    assert_equal(forever(8), 14)


def test_nested_places() raises:
    var groups = Dict[String, List[Tuple[Int, String]]]()
    groups["a"] = [(1, "x")]
    groups["a"].append((2, "y"))
    groups["a"][0][0] += 10
    for ref entry in groups["a"]:
        entry[1] += "!"
    var text = String()
    for item in groups.items():
        for n, s in item.value:
            text += String(item.key, n, s)
    assert_equal(text, "a11x!a2y!")
    var grid = [[0, 0], [0, 0]]
    grid[1][0] = grid[0][1] = 4
    var lanes = SIMD[.int32, 4](0)
    lanes[1] += 2
    var vectors = [lanes]
    vectors[0][1] *= 3
    assert_equal(grid[1][0] + grid[0][1] + Int(vectors[0][1]), 14)


def test_swapping_elements() raises:
    var xs: List[String] = ["a", "b"]
    xs[0], xs[1] = xs[1], xs[0]
    var a = 0
    var b = 1
    for _ in range(5):
        a, b = b, a + b
    var i = 0
    var ys = [0, 0]
    i, ys[i] = 1, 7
    assert_equal(String(xs[0], xs[1], a, ys[0], ys[1]), "ba570")


def test_typed_and_split_declarations() raises:
    var a: Float64
    var b: String
    a, b = 1, "x"
    var c, d = Tuple[UInt8, Optional[Int]](1, None)
    var t: Tuple[Float32, Optional[String], List[Int]] = (1, None, [2])
    (var e), (ref f) = t[0], t[2][0]
    assert_equal(String(a, b, c, Bool(d), e, f), "1.0x1False1.02")


def split(n: Int) -> Tuple[List[Int], Optional[String]]:
    if n == 0:
        return [], None
    return [n], String(n)


def test_returning_tuples() raises:
    assert_equal(len(split(0)[0]), 0)
    ref xs, s = split(3)
    assert_equal(String(xs, s.value()), "[3]3")


def test_iterating_literals_and_temporaries() raises:
    var text = String()
    for a, b in [(1, "x"), (2, "y")]:
        text += String(a, b)
    for word in String("p q").upper().split(" "):
        text += word
    for c in "hé".codepoint_slices():
        text += c
    for key in {"k": 1}:
        text += key
    for n in range(3, 0, -2):
        text += String(n)
    assert_equal(text, "1x2yPQhék31")
    assert_true(2 in [1, 2] and "b" in ("a", "b") and "é" in text and 3 not in {1, 2})


struct Lines(Movable):
    var left: Int

    def __init__(out self, left: Int):
        self.left = left

    def __iter__(var self) -> Self:
        return self^

    def __next__(mut self) raises StopIteration -> List[Int]:
        if self.left == 0:
            raise StopIteration()
        self.left -= 1
        return [self.left]


def test_iterator_of_owned_values() raises:
    var all = List[List[Int]]()
    for var line in Lines(2):
        line.append(9)
        all.append(line^)
    for line in Lines(1):
        all.append(line.copy())
    assert_equal(String(all), "[[1, 9], [0, 9], [0]]")


def stop() raises StopIteration:
    raise StopIteration()


def test_stop_iteration_from_the_body_is_not_swallowed() raises:
    var log = String()
    try:
        for i in range(3):
            log += String(i)
            stop()
        log += "finished"
    except:
        log += "!"
    assert_equal(log, "0!")


@fieldwise_init
struct Locked:
    var data: List[Int]

    def __enter__(mut self) -> ref[self.data] List[Int]:
        return self.data


@fieldwise_init
struct Both:
    def __enter__(self) -> Tuple[Int, String]:
        return 1, "a"


def test_with_targets() raises:
    var lock = Locked([])
    with lock as ref data:
        data.append(1)
    with (Both() as (n, s), Both() as other):
        lock.data.append(n + s.byte_length() + other[0])
    assert_equal(String(lock.data), "[1, 3]")


def test_reference_in_a_chain() raises:
    ref view = var middle = var source = String("old")
    view = "new"
    assert_equal(middle + source, "newold")


def test_type_in_a_chain() raises:
    var second = UInt8(0)
    var first: UInt8 = second = var third = 255
    assert_equal(String(first + 1, second + 2, third + 3), "012")
    var outer: String = var inner = "a"
    inner += "b"
    assert_equal(outer + inner, "aab")


def main() raises:
    test_type_in_a_chain()
    test_reference_in_a_chain()
    test_shadowing_and_late_initialisation()
    test_destructuring()
    test_list_destructuring()
    test_loop_else()
    test_loop_targets()
    test_exit_runs_on_every_way_out()
    test_consuming_enter()
    test_named_manager()
    test_endless_loop_needs_no_return()
    test_nested_places()
    test_swapping_elements()
    test_typed_and_split_declarations()
    test_returning_tuples()
    test_iterating_literals_and_temporaries()
    test_iterator_of_owned_values()
    test_stop_iteration_from_the_body_is_not_swallowed()
    test_with_targets()
