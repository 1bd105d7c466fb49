"""`backward` gives what `grad` gives, through everything that `grad` passes."""

import copy
import gc
import pickle
import weakref

import numpy as np
import pytest
from checks import sample

import fervor as fv
from fervor.ops import UnaryOperation
from fervor.testing import assert_allclose

X, W = sample((3, 4)), sample((4, 4), seed=1)


def leaf(array):
    return fv.constant(array).requires_grad_()


class Steep(UnaryOperation):
    """Its rule is not its true derivative, so a test can tell that the rule was used."""

    name = "steep"

    def kernel(self, args, kwargs):
        return [args[0] * 2]

    def _derivative(self, primals, output):
        return primals + 7


FUNCTIONS = {
    "shared": lambda x, w: ((h := fv.tanh(x @ w)) * h + h).mean(),
    "indexing": lambda x, w: (x[1:, ::2].sum() * w[[0, 0, 2]]).sum(),
    "detach": lambda x, w: (x.detach() @ w * x).sum(),
    "operation": lambda x, w: Steep()([x @ w], {})[0].sum(),
    "compiled": lambda x, w: fv.compile(lambda a, b: fv.tanh(a @ b))(x * x, w).sum(),
    "compiled closure": lambda x, w: fv.compile(lambda a: a.detach() @ w * a)(x).sum(),
    "cond": lambda x, w: fv.cond(x.sum() < 99, lambda a: (a @ w).sum(), lambda a: a.sum(), x),
    "scan": lambda x, w: fv.scan(lambda h, row: (fv.tanh(h @ w + row), h), w[0], x)[1].sum(),
    "vmap": lambda x, w: fv.vmap(lambda row: (row * w).sum() * row)(x).sum(),
    "inner grad": lambda x, w: fv.grad(lambda a: fv.tanh(a @ w).sum())(x).square().sum(),
}


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("wrap", [lambda f: f, fv.compile(fullgraph=True)], ids=["eager", "plan"])
def test_agrees_with_grad(name, wrap):
    x, w = leaf(X), leaf(W)
    run = wrap(lambda x: FUNCTIONS[name](x, w).backward())
    expected = fv.grad(FUNCTIONS[name], (0, 1))(X, W)
    for count in (1, 2, 3):
        run(x)
        assert_allclose((x.grad, w.grad), tuple(count * g for g in expected), 1e-4, 1e-5)


def test_leaves_and_flags():
    x = fv.constant(X)
    assert x.is_leaf and not x.requires_grad and x.grad is None
    x.requires_grad = True
    y = x * 2
    assert y.requires_grad and not y.is_leaf and x.is_leaf
    assert not y.detach().requires_grad and not (y > 0).requires_grad
    assert float(y.sum()) == pytest.approx(2 * X.sum())
    with fv.no_grad():
        assert not (x * 2).requires_grad
        with fv.enable_grad():
            assert (x * 2).requires_grad
    assert not fv.no_grad()(lambda: x * 2)().requires_grad
    for twin in (copy.deepcopy(x), pickle.loads(pickle.dumps(x))):
        twin.sum().backward()
        assert x.grad is None and twin.grad.shape == x.shape


def test_cotangents_and_second_order():
    x = leaf(X)
    fv.backward({"a": x * x, "b": x.sum()}, {"a": 3 * X, "b": 2.0})
    assert_allclose(x.grad, 6 * X * X + 2)
    x.grad = None
    x.exp().sum().backward(create_graph=True)
    first, x.grad = x.grad, None
    (first * x).sum().backward()
    assert_allclose(x.grad, np.exp(X) * (X + 1), 1e-4, 1e-5)


def test_a_manual_update_leaves_earlier_values_alone():
    x = leaf(X)
    before, same, y = x.detach(), x, (x * x).sum()
    with fv.no_grad():
        x -= 1
    y.backward()
    assert x is same and x.is_leaf
    assert_allclose((x, before, x.grad), (X - 1, X, 2 * X))
    x.grad.zero_()
    assert_allclose(x.grad, 0)


def test_assigning_an_array_copies_it():
    array = W.copy()
    copied, through_data, with_gradient, whole = (leaf(0 * W) for _ in range(4))
    copied.copy_(array)
    through_data.data = with_gradient.grad = array
    with fv.no_grad():
        whole[...] = array
    array[...] = 0
    for x in (copied, through_data, with_gradient.grad, whole):
        assert_allclose(x, W)


def test_backward_frees_the_record():
    x, probe = leaf(X), np.ones_like(X)
    held = weakref.ref(probe)
    loss = (x * fv.from_dlpack(probe)).sum()
    del probe
    gc.disable()
    try:
        loss.backward(retain_graph=True)
        assert held() is not None
        loss.backward()
        assert held() is None
    finally:
        gc.enable()
    with pytest.raises(RuntimeError, match="retain_graph"):
        loss.backward()


def test_a_long_chain():
    y = x = leaf(np.float32([1]))
    for _ in range(3000):
        y = y + x
    y.backward()
    assert x.grad.item() == 3001


def test_through_a_plan_with_dynamic_sizes_and_no_grad_inside():
    w = leaf(W)

    def function(x):
        with fv.no_grad():
            scale = w.sum()
        return (x @ w).mean(0) * scale

    compiled = fv.compile(function, dynamic_dims={0: {0: "n"}}, fullgraph=True)
    for rows in (2, 3):
        w.grad = None
        compiled(X[:rows]).sum().backward()
        assert_allclose(w.grad, np.tile(X[:rows].mean(0)[:, None], 4) * W.sum(), 1e-4)
    assert compiled.stats.misses == 1
    with fv.no_grad():
        assert not compiled(X).requires_grad


def test_a_record_from_outside_is_not_lost_in_a_plan():
    w = leaf(W)
    hidden = w * 3
    step = fv.compile(lambda: hidden.sum().backward())
    step()
    assert_allclose(w.grad, 3)
    assert step.stats.fallbacks == 1


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        (lambda: (leaf(X) * 2).backward(), ValueError, "needs a gradient of that shape"),
        (lambda: (leaf(X) * 2).backward(W), ValueError, r"gradient of shape \(4, 4\)"),
        (lambda: fv.ones(()).backward(), RuntimeError, "requires_grad"),
        (lambda: fv.arange(3).requires_grad_(), TypeError, "floats"),
        (lambda: (leaf(X) * 2).requires_grad_(False), RuntimeError, "detach"),
        (lambda: setattr(leaf(X), "grad", W), ValueError, "does not fit"),
        (lambda: fv.grad(lambda x: x.backward())(1.0), TypeError, "inside `grad`"),
        (lambda: fv.vmap(lambda x: x.requires_grad_())(X), TypeError, "inside a transform"),
    ],
)
def test_errors(action, error, message):
    with pytest.raises(error, match=message):
        action()
