"""cond, switch, while_loop, fori_loop and scan, against the same loops written in Python."""

import signal
import subprocess
import sys

import numpy as np
import pytest
from checks import sample

import fervor as fv


def python_scan(f, init, xs, reverse=False):
    carry, ys = init, []
    order = range(len(fv.tree_leaves(xs)[0]))
    for i in reversed(order) if reverse else order:
        carry, y = f(carry, fv.tree_map(lambda x, i=i: x[i], xs))
        ys.append(y)
    return carry, fv.tree_map(lambda *y: fv.stack(y[:: -1 if reverse else 1]), *ys)


def python_cond(pred, yes, no, *operands):
    return fv.tree_map(lambda a, b: fv.where(pred, a, b), yes(*operands), no(*operands))


def assert_close(actual, expected):
    assert fv.tree_structure(actual) == fv.tree_structure(expected)
    for a, b in zip(fv.tree_leaves(actual), fv.tree_leaves(expected), strict=True):
        assert a.shape == np.shape(b)
        np.testing.assert_allclose(a.to_numpy(), np.asarray(b), rtol=1e-9, atol=1e-11)


def doubles(*shapes):
    return [fv.constant(sample(s, fv.float64, -1, 1, seed)) for seed, s in enumerate(shapes)]


def recurrent(scan, cond, reverse=False):
    """Carries that are updated in place, swapped, passed through and copied."""

    def run(w, h, xs):
        def step(carry, x):
            h, (a, b), fixed, count = carry
            new = fv.tanh(h @ w + x["input"])
            new = cond(x["input"].sum() > 0, lambda v: v * a, lambda v: fv.sin(v) + w[0], new)
            return (new, (b, a * 0.5 + b), fixed, count + 1), {"old": h, "sum": new.sum() * count}

        first = h, (h + 1, h * h), h[0], fv.constant(0)
        (h, (a, b), fixed, _), ys = scan(step, first, {"input": xs}, reverse=reverse)
        return (h * a + b).sum() + fixed.sum() + (ys["old"] * xs).sum() + fv.sin(ys["sum"]).sum()

    return run


TRANSFORMS = {
    "plain": lambda f: f,
    "grad": lambda f: fv.grad(f, (0, 1, 2)),
    "grad of one": lambda f: fv.grad(f, 2),
    "jvp": lambda f: lambda w, h, xs: fv.jvp(lambda w: f(w, h, xs), (w,), (w * w,)),
    "second": lambda f: fv.grad(lambda *xs: (fv.grad(f)(*xs) ** 2).sum(), (0, 2)),
    "forward over reverse": lambda f: lambda *xs: fv.jvp(fv.grad(f), xs, xs),
    "vmap": lambda f: lambda w, h, xs: fv.vmap(f, (None, None, 0))(w, h, fv.stack([xs, -xs])),
    "vmap of weights": lambda f: lambda w, *xs: fv.vmap(lambda w: f(w, *xs))(fv.stack([w, w.T])),
    "grad of vmap": lambda f: fv.grad(
        lambda w, h, xs: fv.vmap(f, (None, None, 0))(w, h, fv.stack([xs, -xs])).sum(), (0, 1, 2)
    ),
    "vmap of grad": lambda f: (
        lambda w, h, xs: fv.vmap(fv.grad(f), (None, None, 0))(w, h, fv.stack([xs, -xs]))
    ),
}


@pytest.mark.parametrize("name", TRANSFORMS)
def test_scan_with_a_branch_equals_the_unrolled_loop(name):
    inputs, reverse = doubles((3, 3), (2, 3), (3, 2, 3)), len(name) % 2 == 0
    expected = TRANSFORMS[name](recurrent(python_scan, python_cond, reverse))(*inputs)
    ours = TRANSFORMS[name](recurrent(fv.scan, fv.cond, reverse))
    assert_close(fv.compile(ours, fullgraph=True)(*inputs), expected)
    if name in ("plain", "grad", "vmap"):
        assert_close(ours(*inputs), expected)


def test_backward_passes_through_a_scan():
    w, h, xs = doubles((3, 3), (2, 3), (3, 2, 3))
    expected = fv.grad(recurrent(python_scan, python_cond))(w, h, xs)
    recurrent(fv.scan, fv.cond)(w.requires_grad_(), h, xs).backward()
    assert_close(w.grad, expected)


def test_a_loop_is_in_the_plan_once_whatever_its_length():
    running = fv.compile(
        lambda xs: fv.scan(lambda c, x: (c * 0.5 + x, c), 0.0, xs), dynamic_dims={0: {0: "steps"}}
    )
    for length in (5, 0, 1, 10_000):
        xs, total, expected = sample((length,), fv.float64), 0.0, []
        for x in xs:
            expected.append(total)
            total = total * 0.5 + x
        assert_close(running(xs), (total, np.array(expected)))
    assert running.stats.misses == 1
    kernels = running.explain(xs).kernels
    assert [(k.name, k.kind) for k in kernels][-2:] == [
        ("kernel_1", "loop"),
        ("kernel_1.kernel_0", "elementwise"),
    ]


def test_large_values_in_nested_loops():
    def run(scan):
        def outer(x, scale):
            x, _ = scan(lambda x, shift: (x.T * scale + shift, None), x, shifts)
            return x - x.mean(axis=0), x[3]

        return scan(outer, start, scales)

    start, scales, shifts = doubles((300, 300), (3,), (3, 300))
    assert_close(fv.compile(lambda: run(fv.scan))(), run(python_scan))


def test_a_carried_buffer_is_written_in_place():
    def running(xs):
        return fv.fori_loop(1, len(xs), lambda i, ys: ys.at[i].set(ys[i - 1] + xs[i]), xs)

    xs = np.arange(1000)
    assert fv.compile(running)(xs).tolist() == np.cumsum(xs).tolist() and xs[-1] == 999
    assert int(fv.compile(running).explain(xs).arena_bytes) < xs.nbytes


def test_small_updates_in_a_loop_are_checked():
    def fill(rows, places, xs):
        def step(rows, item):
            place, x = item
            return rows.at[place].add(x * x), rows[place]

        return fv.scan(step, rows, (places, xs))

    rows, xs = sample((40, 5)), sample((6, 5))
    places = np.array([3, -1, 3, 0, 39, 3])
    expected, seen = rows.copy(), []
    for place, x in zip(places, xs, strict=True):
        seen.append(expected[place].copy())
        expected[place] += x * x
    run = fv.compile(fill, fullgraph=True)
    for actual, wanted in zip(run(rows, places, xs), (expected, seen), strict=True):
        np.testing.assert_allclose(actual.to_numpy(), wanted, 1e-6)
    write = fv.compile(lambda r, p: fv.scan(lambda r, i: (r.at[i].set(1), None), r, p)[0])
    with pytest.raises(IndexError, match="40"):
        write(rows, places + 1)


@pytest.mark.parametrize("shape", [(), (3,), (4,)], ids=str)
def test_small_carried_values_change_places(shape):
    def run(scan):
        return scan(lambda c, x: ((c[1], c[0] + c[1] * x, c[0]), c[2]), (a, b, a), xs)

    a, b, xs = doubles(shape, shape, (7, *shape))
    assert_close(fv.compile(lambda: run(fv.scan))(), run(python_scan))


def collatz(n):
    def step(state):
        n, steps = state
        return fv.cond(n % 2 == 0, lambda: n // 2, lambda: 3 * n + 1), steps + 1

    return fv.while_loop(lambda state: state[0] != 1, step, (n, 0))[1]


def test_while_loop_runs_until_its_condition_fails():
    assert collatz(fv.constant(27)).item() == 111
    assert [fv.compile(collatz, fullgraph=True)(np.int64(n)).item() for n in (1, 6)] == [0, 8]
    assert fv.vmap(collatz)(fv.constant([1, 27, 6, 7])).tolist() == [0, 111, 8, 16]


def test_while_loop_has_forward_derivatives_only():
    def root(a):
        return fv.while_loop(lambda x: abs(x * x - a) > 1e-13, lambda x: (x + a / x) / 2, 1.0)

    two = fv.constant(2.0, dtype=fv.float64)
    with fv.default_dtype(fv.float64):
        assert_close(fv.jvp(root, (two,), (fv.ones_like(two),)), (2**0.5, 0.5 / 2**0.5))
        with pytest.raises(fv.MissingRuleError, match="use scan"):
            fv.grad(root)(two)
        assert_close(fv.grad(lambda a: a * root(a).detach())(two), 2**0.5)


def test_examples_that_are_done_meet_no_bad_index_or_nan():
    values = fv.constant([1.0, 2.0, 4.0])
    totals = fv.vmap(lambda n: fv.fori_loop(0, n, lambda i, total: total + values[i], 0))
    assert totals(fv.constant([3, 0, 2])).tolist() == [7, 0, 3]
    slopes = fv.grad(
        lambda xs: fv.vmap(lambda x: fv.cond(x > 0, fv.sqrt, lambda x: x, x))(xs).sum()
    )
    assert slopes(fv.constant([4.0, -1.0, 0.0])).tolist() == [0.25, 1, 1]


def test_only_the_chosen_branch_runs():
    branches = [lambda x, i: 0, lambda x, i: x[i], lambda x, i: 0.1]
    pick = fv.compile(lambda k, x, i: fv.switch(k, branches, x, i), fullgraph=True)
    x = np.array([3.0, 5.0])
    results = [pick(np.int64(k), x, np.int64(i)).item() for k, i in [(-9, 7), (1, 1), (2**40, 7)]]
    assert results == [0, 5, 0.1]
    with pytest.raises(IndexError, match="7"):
        pick(np.int64(1), x, np.int64(7))


def test_a_failure_ends_an_endless_loop():
    values = fv.arange(5)
    with pytest.raises(IndexError, match="5"):
        fv.while_loop(lambda s: s[1] >= 0, lambda s: (s[0] + 1, values[s[0]]), (0, 0))


def test_each_step_and_each_call_draws_afresh():
    def draws():
        return fv.scan(lambda c, _: (c, fv.uniform((2,)) + fv.uniform((2,))), None, length=20)[1]

    compiled = fv.compile(draws)
    fv.seed(3)
    first, second = compiled().to_numpy(), compiled().to_numpy()
    assert len({*first.flat, *second.flat}) == 80
    fv.seed(3)
    np.testing.assert_array_equal(draws().to_numpy(), first)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: fv.cond(True, lambda: x, lambda: x[:1]), TypeError, r"float32\[1\] and .*\[3\]"),
        (lambda x: fv.cond(True, lambda: (x, x), lambda: x), TypeError, "one structure"),
        (lambda x: fv.cond(x > 0, lambda: x, lambda: x), TypeError, "must be a scalar"),
        (lambda x: fv.cond(True, x, x), TypeError, "takes a function"),
        (lambda x: fv.switch(0.5, [lambda: x]), TypeError, "must be an integer"),
        (lambda x: fv.while_loop(lambda v: True, fv.sum, x), TypeError, "one type"),
        (lambda x: fv.scan(lambda c, v: c, x, x), TypeError, "must return a pair"),
        (lambda x: fv.scan(lambda c, v: (c, v), 0, (x, x[:2])), ValueError, r"\[3, 2\]"),
        (lambda x: fv.scan(lambda c, v: (c, v), 0, None), ValueError, "xs or a length"),
        (lambda x: fv.scan(lambda c, v: (c, v.item()), 0, x), fv.TracedValueError, "scan"),
    ],
)
def test_misuse_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call(fv.ones(3))


def test_nesting_has_a_limit():
    def nest(depth, x):
        return x if depth == 0 else fv.cond(x > 0, lambda: nest(depth - 1, x + 1), lambda: x)

    assert fv.compile(lambda x: nest(32, x))(np.float32(1)).item() == 33
    with pytest.raises(fv.CompileError, match="nested more than 32 deep"):
        fv.compile(lambda x: nest(33, x))(np.float32(1))


def test_ctrl_c_stops_an_endless_loop():
    script = """
import fervor as fv, signal
spin = fv.compile(lambda x: fv.while_loop(lambda v: v > 0, lambda v: v * 1.5, x))
spin(fv.constant(0.0))
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.1)
spin(fv.constant(1.0))
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert run.returncode == -signal.SIGINT and b"KeyboardInterrupt" in run.stderr
