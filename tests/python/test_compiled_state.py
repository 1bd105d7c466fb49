"""A compiled step reads and writes the same state as an uncompiled one."""

import copy
import gc
import weakref

import numpy as np
import pytest
from checks import sample

import fervor as fv
from fervor import nn
from fervor.nn import functional as F
from fervor.nn import optim
from fervor.testing import assert_allclose

X, Y = fv.constant(sample((8, 4))), fv.constant(np.arange(8) % 3)


def network():
    fv.seed(0)
    return nn.Sequential(nn.Linear(4, 3, bias=False), nn.BatchNorm(3), nn.Dropout(0.25))


def step(model, optimizer, x=X, y=Y):
    optimizer.zero_grad()
    loss = F.cross_entropy_loss(model(x), y)
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), 0.5)
    return optimizer.step(), loss


def address(x):
    return x.to_numpy().ctypes.data


@pytest.mark.parametrize("passed", ["neither", "model", "both"])
def test_a_step_equals_the_uncompiled_one(passed):
    def train(wrap):
        model = network()
        optimizer = optim.AdamW(model, lr=optim.linear_schedule(0.1, 0.01, 6), weight_decay=0.1)
        run = wrap(lambda m=model, o=optimizer: step(m, o))
        arguments = {"neither": (), "model": (model,), "both": (model, optimizer)}[passed]
        losses = []
        for number in range(7):
            model.train(number not in (2, 3))
            if number == 5:
                model[0].weight = model[0].weight.copy_(0.25 * sample((4, 3)))
            returned, loss = run(*arguments)
            assert returned is model
            losses.append(loss.item())
        grads = [x.grad for x in model.parameters()]
        return run, (losses, model.state_dict(), optimizer.state_dict(), grads)

    compiled, actual = train(fv.compile(fullgraph=True))
    assert_allclose(actual, train(lambda f: f)[1], 1e-4, 1e-5)
    assert actual[2]["step"].item() == 7
    assert compiled.stats.misses == 2


def test_rates_change_without_a_new_plan():
    w = nn.Parameter(fv.zeros(2))
    optimizer = optim.SGD([w], lr=1.0)
    scheduler = optim.lr_scheduler.ExponentialLR(optimizer, 0.5)

    @fv.compile(fullgraph=True)
    def run():
        optimizer.zero_grad()
        w.sum().backward()
        optimizer.step()
        scheduler.step()

    run(), run(), scheduler.step(), run()
    assert_allclose(w, -(1 + 0.5 + 0.125))
    optimizer.param_groups[0]["lr"] = 10
    run()
    assert_allclose(w, -11.625)
    assert run.stats.misses == 1 and optimizer.lr == pytest.approx(0.5**5)


class Scaled(nn.Module):
    def __init__(self):
        super().__init__()
        self.scale, self.offset, self.extra = 2, fv.zeros(()), [fv.ones(())]
        self.register_buffer("calls", fv.zeros(()))

    def forward(self, x):
        self.calls = self.calls + 1
        self.last = x * self.scale + self.offset + sum(self.extra)
        return self.last


@pytest.mark.parametrize("is_argument", [False, True])
def test_attributes_are_never_stale(is_argument):
    model = Scaled()
    compiled = fv.compile(lambda m=model: m.eval().forward(fv.ones(())), fullgraph=True)
    changes = [
        (lambda: None, 3),
        (lambda: setattr(model, "scale", 5), 6),
        (lambda: setattr(model, "offset", fv.ones(())), 7),
        (lambda: model.extra.append(fv.ones(())), 8),
        (lambda: model.load_state_dict({"extra.0": 3.0}, strict=False), 10),
    ]
    for change, expected in changes:
        model.train()
        change()
        result = compiled(model) if is_argument else compiled()
        assert result.item() == model.last.item() == expected and not model.training
    assert model.calls.item() == len(changes)


def test_an_argument_that_is_also_closed_over():
    first, second = nn.Parameter(1.0), nn.Parameter(10.0)

    @fv.compile(fullgraph=True)
    def bump(w):
        w.copy_(w + 1)
        return first.detach()

    assert [bump(w).item() for w in (first, second, first, second)] == [2, 2, 3, 3]
    assert second.item() == 12
    add = fv.compile(lambda a, b: a + 2 * b)
    assert [add(first, first).item(), add(first, second).item()] == [9, 27]


def test_freezing_and_thawing():
    a, b = nn.Parameter(1.0), nn.Parameter(1.0, requires_grad=False)
    optimizer = optim.SGD([a, b], lr=1.0, momentum=0.5)
    run = fv.compile(lambda: (optimizer.zero_grad(), (a + b).backward(), optimizer.step()))
    run()
    a.requires_grad, b.requires_grad = False, True
    run(), run()
    assert (a.item(), b.item(), run.stats.fallbacks) == (0, -1.5, 0)


def test_a_value_that_python_needs_falls_back_without_a_double_step():
    w = nn.Parameter(0.0)

    @fv.compile
    def run():
        w.copy_(w + 1)
        return w.item()

    assert [run(), run()] == [1, 2]


def test_memory_is_reused_but_earlier_values_stay():
    model = nn.Linear(4, 3)
    optimizer = optim.AdamW(model, lr=0.1)
    run = fv.compile(lambda: (step(model, optimizer), optimizer.zero_grad()))
    for _ in range(3):
        run()
    gc.collect()
    before = {address(x) for x in (model.weight, *optimizer.state_dict().values())}
    run()
    assert address(model.weight) in before and address(optimizer.state_dict()["m.0"]) in before
    for take in (fv.Tensor.detach, fv.Tensor.to_numpy, lambda x: x.reshape(12), copy.copy):
        taken, values = take(model.weight), model.weight.to_numpy().copy()
        run()
        np.testing.assert_array_equal(np.asarray(taken).reshape(4, 3), values)
        assert not np.array_equal(model.weight.to_numpy(), values)


def test_a_failed_step_changes_nothing():
    model = nn.Linear(4, 3)
    optimizer = optim.AdamW(model, lr=0.1)
    run = fv.compile(lambda y: step(model, optimizer, X, y)[1])
    run(Y), run(Y)
    before = fv.tree_map(np.array, (model.state_dict(), optimizer.state_dict()))
    with pytest.raises(IndexError):
        run(Y + 1)
    assert_allclose((model.state_dict(), optimizer.state_dict()), before, 0, 0)


def test_donation():
    run = fv.compile(lambda state, i: {"w": state["w"] + X[i]}, donate_argnums=0)
    first = run({"w": fv.zeros(4)}, fv.constant(0))
    with pytest.raises(IndexError):
        run(first, fv.constant(99))
    second = run(first, fv.constant(1))
    assert_allclose(second["w"], X[0] + X[1])
    for use in (lambda x: x + 1, fv.Tensor.to_numpy, lambda x: run({"w": x}, fv.constant(0))):
        with pytest.raises(RuntimeError, match="donated"):
            use(first["w"])
    place = address(second["w"])
    assert address(fv.compile(lambda w: w * 2, donate_argnums=0)(second["w"])) == place
    with pytest.raises(ValueError, match="donate_argnums names argument 3"):
        fv.compile(fv.exp, donate_argnums=3)(X)


def test_the_pure_style_equals_the_other_and_compiles_once():
    def pure(model, state):
        loss, grads = fv.value_and_grad(lambda m: F.cross_entropy_loss(m(X), Y))(model)
        grads = optim.clip_by_global_norm(grads, 0.5)
        return *optim.adamw_update(model, grads, state, lr=0.1, weight_decay=0.1), loss

    expected = network()
    optimizer = optim.AdamW(expected, lr=0.1, weight_decay=0.1)
    for _ in range(4):
        step(expected, optimizer)
    compiled = fv.compile(pure, fullgraph=True, donate_argnums=(0, 1))
    for run in (pure, compiled):
        model = network()
        state = optim.adamw_init(model)
        for _ in range(4):
            model, state, loss = run(model, state)
        assert not loss.requires_grad and model[0].weight.is_leaf
        assert_allclose(model.state_dict(), expected.state_dict(), 1e-4, 1e-5)
    assert compiled.stats.misses == 1


def test_nothing_outlives_its_step():
    model, losses = nn.Linear(4, 3), []
    optimizer = optim.AdamW(model)
    for run in (step, fv.compile(step)):
        batch = np.array(X)
        held = weakref.ref(batch)
        losses.append(run(model, optimizer, fv.from_dlpack(batch))[1])
        del batch
        gc.collect()
        assert held() is None


def test_a_compiled_model_under_backward():
    model, twin = network(), network()
    for run in (fv.compile(model, fullgraph=True), twin):
        fv.seed(1)
        run(X).square().sum().backward()
    assert_allclose(*[[x.grad for x in m.parameters()] for m in (model, twin)], 1e-4, 1e-4)
    assert_allclose(model.state_dict(), twin.state_dict())


def test_what_cannot_be_tracked_says_so():
    model = network()
    with pytest.raises(fv.TracedValueError, match="whole batch"):
        fv.vmap(model)(fv.stack([X, X]))
    scaled = Scaled()
    with pytest.raises(RuntimeError, match="changed a list"):
        fv.compile(lambda: scaled.extra.append(1))()
