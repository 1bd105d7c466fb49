# When values are copied, moved and destroyed.
# RUN: %fervor -Werror -I %S/Inputs %s
# RUN: %fervor -Werror -I %S/Inputs -O0 %s

from std.testing import assert_equal, assert_raises, assert_true

from tracing import Trace, Tracer


def sink(var t: Tracer):
    t.use()


def fail_if(flag: Bool) raises -> Int:
    if flag:
        raise "failed"
    return 0


def both(a: Tracer, b: Tracer) -> Int:
    return 1


def test_order_of_destruction() raises:
    var t = Trace()
    var a = t.make("a")
    var b = t.make("b")
    t.note(String(both(b, a)))
    var c = t.make("c")
    c.use()
    t.note("mid")
    c = t.make("d")
    t.note("end")
    c.use()
    assert_equal(t.take(), "~b ~a 1 c ~c mid end d ~d")


def three(var a: Tracer, n: Int, var b: Tracer):
    pass


def test_operands_of_a_call_that_never_happens() raises:
    var t = Trace()
    var a = t.make("a")
    try:
        three(a^, fail_if(True), t.make("b"))
    except:
        t.note("caught")
    try:
        var xs: List[Tracer] = [t.make("x"), t.make(String(fail_if(True)))]
        xs[0].use()
    except:
        t.note("caught")
    try:
        var pair = (t.make("p"), fail_if(True))
        pair[0].use()
    except:
        t.note("caught")
    assert_equal(t.take(), "~a caught ~x caught ~p caught")


def test_comprehension_that_raises() raises:
    var t = Trace()
    try:
        var xs = [t.make(String(i + fail_if(i == 1))) for i in range(3)]
        xs[0].use()
    except:
        t.note("caught")
    assert_equal(t.take(), "~0 caught")


def choose(t: Trace, flag: Bool):
    var a = t.make("a")
    var b = t.make("b")
    var chosen = a^ if flag else b^
    chosen.use()


def test_transfer_in_a_conditional() raises:
    var t = Trace()
    choose(t, True)
    choose(t, False)
    assert_equal(t.take(), "~b a ~a ~a b ~b")


def test_conditional_of_places_copies_nothing() raises:
    var t = Trace()
    var a = t.make("a")
    var b = t.make("b")
    var flag = True
    (a if flag else b).use()
    ref r = b if flag else a
    r.name = "c"
    b.use()
    assert_equal(t.take(), "a ~a c ~c")


def test_temporaries_in_short_circuits() raises:
    var t = Trace()
    var i = 0
    while i < 1 and t.make("w").name == "w":
        t.note("body")
        i += 1
    if i == 1 or t.make("never").name:
        t.note("then")
    assert_equal(t.take(), "~w body then")


def throw(t: Trace) raises Tracer:
    raise t.make("e")


def test_error_values_are_destroyed() raises:
    var t = Trace()
    try:
        throw(t)
    except:
        t.note("ignored")
    try:
        try:
            throw(t)
        except:
            t.note("again")
            raise
        finally:
            t.note("finally")
    except e:
        e.use()
    assert_equal(t.take(), "~e ignored again finally e ~e")


def abandoned_result(t: Trace) raises -> Tracer:
    try:
        return t.make("r")
    finally:
        _ = fail_if(True)


def half_done(t: Trace, out result: Tracer) raises:
    result = t.make("o")
    _ = fail_if(True)


def test_results_are_destroyed_when_raising() raises:
    var t = Trace()
    with assert_raises():
        abandoned_result(t).use()
    with assert_raises():
        half_done(t).use()
    assert_equal(t.take(), "~r ~o")


def test_leaving_a_consuming_loop() raises:
    var t = Trace()
    var xs: List[Tracer] = [t.make("a"), t.make("b"), t.make("c")]
    for var x in xs^:
        if x.name == "b":
            break
        sink(x^)
    t.note("end")
    var events = t.take()
    assert_true(events == "a ~a ~b ~c end" or events == "a ~a ~c ~b end", events)


def owned_list(var *xs: Tracer):
    xs[1].use()


def owned_pack[*Ts: Movable & Deinitable](var *xs: *Ts):
    pass


def owned_keywords(var **xs: Tracer):
    pass


def test_owned_variadics() raises:
    var t = Trace()
    var a = t.make("a")
    owned_list(a^, t.make("b"))
    owned_pack(1, t.make("c"))
    owned_keywords(key=t.make("d"))
    assert_equal(t.take(), "b ~a ~b ~c ~d")


def test_closures_keep_their_captures() raises:
    var t = Trace()
    var borrowed = t.make("b")
    var given = t.make("g")

    def first() {borrowed}:
        borrowed.use()

    def second() {given^}:
        given.use()

    def outer() {first}:
        first()

    t.note("1")
    outer()
    var again = second.copy()
    second()
    again()
    assert_equal(t.take(), "1 b ~b g ~g g' ~g'")


def test_match_keeps_its_subject() raises:
    var t = Trace()
    match Optional(t.make("a")):
    case .Some(x) if x.name == "z":
        pass
    case .Some(x):
        t.note("case")
        x.use()
    case .None:
        pass
    t.note("end")
    assert_equal(t.take(), "case a ~a end")


@fieldwise_init
struct Pair(Copyable):
    var left: Tracer
    var right: Tracer

    def into_left(deinit self) -> Tracer:
        return self.left^

    def rotate(mut self):
        var old = self.left^
        self.left = self.right^
        self.right = old^


@fieldwise_init
struct Nest:
    var pair: Pair


def test_fields() raises:
    var t = Trace()
    var nest = Nest(Pair(t.make("l"), t.make("r")))
    nest.pair.rotate()
    sink(nest.pair.left^)
    nest.pair.left = t.make("m")
    nest.pair.right = t.make("s")
    nest.pair.copy().into_left().use()
    var events = t.take()
    assert_true(events.startswith("~l r ~r "), events)
    assert_true(events.endswith("m' ~m'") and events.count("~") == 6, events)


def same(ref x: Tracer) -> ref[x] Tracer:
    return x


def test_references_keep_owners_alive() raises:
    var t = Trace()
    ref spilled = same(t.make("t"))
    t.note("1")
    spilled.use()
    var xs: List[Tracer] = [t.make("x")]
    var views = [Span(xs)]
    t.note("2")
    views[0][0].use()
    assert_equal(t.take(), "1 t ~t 2 x ~x")


@fieldwise_init
struct Watcher[origin: ImmOrigin]:
    var target: Pointer[Tracer, Self.origin]

    def __deinit__(deinit self):
        self.target[].use()


def test_destructor_uses_its_origins() raises:
    var t = Trace()
    var a = t.make("a")
    var w = Watcher(Pointer(to=a).as_imm())
    t.note("1")
    _ = w^
    assert_equal(t.take(), "1 a ~a")


def test_any_origin_suspends_destruction() raises:
    var t = Trace()
    var a = t.make("a")
    var p = Pointer(to=a).as_unsafe_any_origin()
    t.note("1")
    p[].use()
    assert_equal(t.take(), "1 a ~a")


def test_discard_and_deinit() raises:
    var t = Trace()
    var a = t.make("a")
    var p = Pointer(to=a)
    _ = a
    p[].use()
    var b = t.make("b")
    deinit(b^)
    assert_equal(t.take(), "a ~a ~b")


def widest(ref a: String, ref b: String) -> ref[a, b] String:
    return a if a.byte_length() > b.byte_length() else b


@fieldwise_init
struct Shelves:
    var top: List[String]
    var bottom: List[String]

    def first(ref self) -> ref[self.top[0]] String:
        return self.top[0]


def test_origins() raises:
    var a = String("aa")
    var b = String("b")
    widest(a, b) += "!"
    ref view = a
    a += "?"
    assert_equal(view, "aa!?")
    var p: Pointer[String, origin_of(a, b)] = Pointer(to=a)
    p = Pointer(to=b)
    assert_equal(p[], "b")
    comptime assert origin_of(a).mut and not ImmOrigin(origin_of(a)).mut
    var s = Shelves(["t"], ["b"])
    swap(s.top[0], s.bottom[0])
    ref first = s.first()
    s.bottom.append("c")
    s.top[0] += "1"
    assert_equal(first, "b1")


@fieldwise_init
struct Permit(not Deinitable else "call 'hand_in()'"):
    var id: Int

    def hand_in(deinit self, mut log: String, fail: Bool = False) raises:
        log += String(self.id)
        _ = fail_if(fail)

    def drop(deinit self):
        pass


@fieldwise_init
struct Wallet:
    var permit: Permit

    def __deinit__(deinit self):
        self.permit^.drop()


def guarded(mut log: String, fail: Bool) raises:
    var p = Permit(1)
    try:
        _ = fail_if(fail)
    finally:
        p^.hand_in(log, fail)


def test_linear_values() raises:
    var log = String()
    guarded(log, False)
    with assert_raises():
        guarded(log, True)
    assert_equal(Wallet(Permit(5)).permit.id, 5)
    var permits: List[Permit] = [Permit(2), Permit(3)]
    permits.pop().drop()

    def retire(var p: Permit) {mut log}:
        log += String(p.id)
        p^.drop()

    permits^.deinit_with(retire)
    assert_equal(log, "112")


def test_self_assignment_and_rebuilding() raises:
    var s = String("ab") * 20
    s = s
    s = s + s
    s = String(s[byte=0:3])
    var xs: List[String] = [s]
    xs[0] = xs[0] + xs[0]
    xs.append(xs[0])
    xs = [xs[1], "z"]
    var t = (s, String("y"))
    t = (t[1], t[0])
    assert_equal(xs[0] + xs[1] + t[0] + t[1], "abaabazyaba")


def pack_element[*Ts: Movable & Deinitable](var *xs: *Ts):
    rebind[Tracer](xs[0]).use()


def loop_over(var *xs: Tracer):
    for x in xs:
        x.use()


def test_owned_variadics_outlive_their_elements_references() raises:
    var t = Trace()
    pack_element(t.make("a"))
    loop_over(t.make("b"), t.make("c"))
    assert_equal(t.take(), "a ~a b c ~b ~c")


def borrowed_list(*xs: Tracer):
    xs[0].use()
    xs[1].use()


def test_borrowed_variadics() raises:
    var t = Trace()
    var a = t.make("a")
    borrowed_list(a, t.make("b"))
    assert_equal(t.take(), "a b ~b ~a")


def test_loop_carried_values() raises:
    var t = Trace()
    var current = t.make("0")
    for i in range(1, 4):
        if i == 2:
            continue
        var next = t.make(String(i))
        sink(current^)
        current = next^
    current.use()
    assert_equal(t.take(), "0 ~0 1 ~1 3 ~3")


def unrolled[n: Int](t: Trace, var kept: Tracer):
    comptime for i in range(n):
        var local = t.make(String(i))
        comptime if i == 1:
            sink(local^)
            sink(kept^)
            return
        local.use()


def test_comptime_control_flow() raises:
    var t = Trace()
    unrolled[3](t, t.make("k"))
    unrolled[0](t, t.make("z"))
    assert_equal(t.take(), "0 ~0 1 ~1 k ~k ~z")


@fieldwise_init
struct Session:
    var inner: Tracer

    def __enter__(self) -> Tracer:
        return self.inner.copy()

    def __exit__(self):
        self.inner.use()

    def __exit__(self, error: Error) -> Bool:
        self.inner._log("error")
        return False


def in_session(t: Trace, fail: Bool) raises -> Tracer:
    var outside = t.make("o")
    with Session(t.make("m")) as entered:
        _ = fail_if(fail)
        entered.use()
        return outside^
    raise "swallowed"


def test_with_on_both_paths() raises:
    var t = Trace()
    in_session(t, False).use()
    assert_equal(t.take(), "m' ~m' m ~m o ~o")
    with assert_raises():
        in_session(t, True).use()
    assert_equal(t.take(), "~m' ~o error ~m")


def test_element_assignment_destroys_the_old_value() raises:
    var t = Trace()
    var xs: List[Tracer] = [t.make("a")]
    xs[0] = t.make("b")
    var pair = (t.make("c"), 1)
    pair[0] = t.make("d")
    var o: Optional[Tracer] = t.make("e")
    o.value().use()
    o = None
    var p = Pointer(to=xs[0])
    p[] = t.make("f")
    p[].use()
    assert_equal(t.take(), "~a ~c ~d e ~e ~b f ~f")


def maker(t: Trace, flag: Bool) raises -> Tracer:
    _ = fail_if(flag)
    return t.make("new")


def replace(t: Trace, mut target: Tracer, flag: Bool) raises:
    target = maker(t, flag)


def rebuilt(old: Tracer) -> Tracer:
    old.use()
    return old.copy()


def test_assignment_from_a_call() raises:
    var t = Trace()
    var a = t.make("a")
    with assert_raises():
        replace(t, a, True)
    a = rebuilt(a)
    replace(t, a, False)
    a.use()
    assert_equal(t.take(), "a ~a ~a' new ~new")


def test_var_patterns_own_a_copy() raises:
    var t = Trace()
    var text = Optional(String("x") * 40)
    for i in range(2):
        match text:
        case .Some(var s) if i == 1:
            s += "y"
            t.note(String(s.byte_length()))
        case _:
            t.note("none")
    assert_equal(t.take(), "none 41")
    assert_equal(text.value().byte_length(), 40)


def call_it(var f: Some[(def() -> None) & Deinitable]):
    f()


def test_moving_a_closure() raises:
    var t = Trace()
    for i in range(2):
        var a = t.make(String(i))

        def use() {a^}:
            a.use()

        if i == 1:
            call_it(use^)
    assert_equal(t.take(), "~0 1 ~1")


def legacy_run[f: def() capturing -> None]():
    f()


def test_legacy_closure_keeps_its_captures() raises:
    var t = Trace()
    var a = t.make("a")

    @__parameter
    def use():
        a.use()

    t.note("1")
    legacy_run[use]()
    assert_equal(t.take(), "1 a ~a")


struct Counted(ImplicitlyCopyable):
    var copies: Int

    def __init__(out self):
        self.copies = 0

    def __init__(out self, *, copy: Self):
        self.copies = copy.copies + 1


def passed_on(var c: Counted) -> Counted:
    return c^


def test_no_needless_copies() raises:
    var c = Counted()
    var d = passed_on(c)
    var xs: List[Counted] = [Counted(), passed_on(Counted())]
    var o: Optional[Counted] = Counted()
    var pair = (Counted(), 1)
    assert_equal(String(c.copies, d.copies, xs[0].copies, xs[1].copies, o.value().copies, pair[0].copies), "010000")


struct Arena:
    var slots: List[String]

    def __init__(out self):
        self.slots = ["a"]

    def __getitem__(ref self, i: Int) -> ref[origin_of(self)._get_owned_interior["slot"]] String:
        return Pointer(to=self.slots[i]).unsafe_origin_cast[origin_of(self)._get_owned_interior["slot"]]()[]


def test_own_interior_origin() raises:
    var arena = Arena()
    ref a = arena[0]
    arena[0] += "b"
    assert_equal(a, "ab")


@fieldwise_init
struct Cursor[origin: ImmOrigin](ImplicitlyCopyable):
    var text: StringSpan[Self.origin]
    var at: Int

    def word(mut self) -> StringSpan[Self.origin]:
        var start = self.at
        while self.at < self.text.byte_length() and self.text.as_bytes()[self.at] != 32:
            self.at += 1
        self.at += 1
        return self.text[byte = start : self.at - 1]


def test_views_outlive_the_cursor() raises:
    var source = String("first second ") * 4
    var cursor = Cursor(StringSpan(source), 0)
    var words = [cursor.word() for _ in range(2)]
    var noise = String("x") * 52
    assert_equal(String(words[1], words[0], noise.byte_length()), "secondfirst52")


def test_fields_of_temporaries() raises:
    var t = Trace()
    var name = t.make("a").name
    ref held = t.make("b").name
    t.note(name + held)
    for c in t.make("c").name.codepoint_slices():
        t.note(String(c))
    assert_equal(t.take(), "~a ~b ab c ~c")


struct Staged:
    var first: Tracer
    var second: Tracer

    def __init__(out self, t: Trace, stage: Int) raises:
        self.first = t.make("1")
        _ = fail_if(stage == 1)
        self.second = t.make("2")
        _ = fail_if(stage == 2)

    def __deinit__(deinit self):
        self.first._log("whole")
        self.second.use()


def test_partly_built_values() raises:
    var t = Trace()
    with assert_raises():
        _ = Staged(t, 1)
    assert_equal(t.take(), "~1")
    with assert_raises():
        _ = Staged(t, 2)
    var events = t.take()
    assert_equal(events.count("~1") + events.count("~2"), 2)


def pick[T: Movable & Deinitable, first: Bool](var a: T, var b: T) -> T:
    comptime if first:
        return a^
    else:
        return b^


def count_destructions() -> String:
    var t = Trace()
    pick[Tracer, False](t.make("a"), t.make("b")).use()
    var d = Dict[String, Tracer]()
    d["k"] = t.make("c")
    d["k"] = t.make("d")
    _ = d^
    return t.take()


def test_same_order_at_compile_time() raises:
    assert_equal(count_destructions(), "~a b ~b ~c ~d")
    assert_equal(comptime(count_destructions()), "~a b ~b ~c ~d")


def reset_in_finally(t: Trace, fail: Bool) raises:
    var a = t.make("a")
    for _ in range(2):
        try:
            sink(a^)
            _ = fail_if(fail)
            continue
        finally:
            a = t.make("b")
    a.use()


def test_finally_refills() raises:
    var t = Trace()
    reset_in_finally(t, False)
    assert_equal(t.take(), "a ~a b ~b b ~b")
    with assert_raises():
        reset_in_finally(t, True)
    assert_equal(t.take(), "a ~a ~b")


def through_generic[T: AnyType](t: Trace, x: T):
    t.note("inside")


@fieldwise_init
struct Carrier[T: Copyable & Deinitable]:
    var value: Self.T


def test_origins_inside_type_parameters() raises:
    var t = Trace()
    var a = t.make("a")
    var wrapped = Carrier(Optional(Pointer(to=a)))
    through_generic(t, wrapped)
    var b = t.make("b")
    var text = t"{b.name}"
    through_generic(t, (1, Pointer(to=text)))
    assert_equal(t.take(), "inside ~a inside ~b")


def test_assignment_under_a_live_reference() raises:
    var t = Trace()
    var a = t.make("a")
    ref r = a
    a = t.make("b")
    r.use()
    r = t.make("c")
    a.use()
    assert_equal(t.take(), "~a b ~b c ~c")


def test_assignment_inside_a_closure() raises:
    var t = Trace()
    var a = t.make("a")

    def renew() {mut a, t}:
        a = t.make("b")

    renew()
    a.use()
    a = t.make("c")
    renew()
    assert_equal(t.take(), "~a b ~b ~c ~b")


def test_element_updates_that_read_the_container() raises:
    var xs: List[Int] = [1, 2, 3]
    xs[0] += xs[1]
    xs[xs[1]] = 9
    xs.append(xs[0])
    xs.append(len(xs))
    xs[0] = xs.pop()
    var words: List[String] = ["a", "b"]
    words[0] += words[1].copy()
    var grid: List[List[Int]] = [[1], [2]]
    grid[0].append(grid[1][0])
    for i in range(len(grid[0])):
        grid[1].append(grid[0][i])
    assert_equal(String(xs, words[0], grid), "[4, 2, 9, 3]ab[[1, 2], [2, 1, 2]]")


@fieldwise_init
struct Graph:
    var edges: List[List[Int]]
    var seen: List[Bool]
    var order: List[Int]

    def visit(mut self, node: Int):
        self.seen[node] = True
        for i in range(len(self.edges[node])):
            var next = self.edges[node][i]
            if not self.seen[next]:
                self.visit(next)
        self.record(node)

    def record(mut self, node: Int):
        self.order.append(node)

    def mark_all(mut self):
        for row in self.edges:
            for next in row:
                self.order.append(next)
        self.record(self.order[0])
        self.record(len(self.order))


def test_fields_are_independent() raises:
    var g = Graph([[1], [0]], [False, False], [])
    g.visit(0)
    g.mark_all()
    assert_equal(String(g.order), "[1, 0, 1, 0, 1, 5]")


def main() raises:
    test_order_of_destruction()
    test_operands_of_a_call_that_never_happens()
    test_comprehension_that_raises()
    test_transfer_in_a_conditional()
    test_conditional_of_places_copies_nothing()
    test_temporaries_in_short_circuits()
    test_error_values_are_destroyed()
    test_results_are_destroyed_when_raising()
    test_leaving_a_consuming_loop()
    test_owned_variadics()
    test_closures_keep_their_captures()
    test_match_keeps_its_subject()
    test_fields()
    test_references_keep_owners_alive()
    test_destructor_uses_its_origins()
    test_any_origin_suspends_destruction()
    test_discard_and_deinit()
    test_origins()
    test_linear_values()
    test_self_assignment_and_rebuilding()
    test_owned_variadics_outlive_their_elements_references()
    test_borrowed_variadics()
    test_loop_carried_values()
    test_comptime_control_flow()
    test_with_on_both_paths()
    test_element_assignment_destroys_the_old_value()
    test_assignment_from_a_call()
    test_var_patterns_own_a_copy()
    test_moving_a_closure()
    test_legacy_closure_keeps_its_captures()
    test_no_needless_copies()
    test_own_interior_origin()
    test_views_outlive_the_cursor()
    test_fields_of_temporaries()
    test_partly_built_values()
    test_same_order_at_compile_time()
    test_finally_refills()
    test_origins_inside_type_parameters()
    test_assignment_under_a_live_reference()
    test_assignment_inside_a_closure()
    test_element_updates_that_read_the_container()
    test_fields_are_independent()
