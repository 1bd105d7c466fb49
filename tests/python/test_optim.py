"""Optimisers and schedules, against their definitions."""

import numpy as np
import pytest
from checks import sample

import fervor as fv
from fervor import nn
from fervor.nn import optim
from fervor.nn.optim import lr_scheduler
from fervor.testing import assert_allclose

START, GRADS = sample((5,)), sample((4, 5), seed=1)
RATES = [0.1, 0.08, 0.06, 0.04]
SCHEDULE = optim.linear_schedule(0.1, 0.0, 5)


def sgd(momentum=0.0, weight_decay=0.0, nesterov=False):
    x, velocity = START, 0
    for lr, g in zip(RATES, GRADS, strict=True):
        g = g + weight_decay * x
        velocity = momentum * velocity + g
        x = x - lr * (g + momentum * velocity if nesterov else velocity)
    return x


def adam(weight_decay, is_decoupled=False):
    x, m, v = START.astype(np.float64), 0, 0
    for t, (lr, g) in enumerate(zip(RATES, GRADS, strict=True), 1):
        x, g = (x * (1 - lr * weight_decay), g) if is_decoupled else (x, g + weight_decay * x)
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
        x = x - lr * m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
    return x


NESTEROV, DECAY = {"momentum": 0.9, "weight_decay": 0.1, "nesterov": True}, {"weight_decay": 0.1}
CASES = [
    (optim.SGD, optim.sgd_update, {}, sgd()),
    (optim.SGD, optim.sgd_update, {"momentum": 0.9}, sgd(0.9)),
    (optim.SGD, optim.sgd_update, NESTEROV, sgd(**NESTEROV)),
    (optim.Adam, optim.adam_update, DECAY, adam(0.1)),
    (optim.AdamW, optim.adamw_update, DECAY, adam(0.1, is_decoupled=True)),
]


@pytest.mark.parametrize(("kind", "update", "settings", "expected"), CASES)
def test_both_styles(kind, update, settings, expected):
    given = params = {"w": fv.constant(START)}
    optimizer = kind(given, lr=SCHEDULE, **settings)
    state = None if kind is optim.SGD else optim.adamw_init(params)
    for lr, g in zip(RATES, GRADS, strict=True):
        stepped = optimizer.step({"w": g})
        params, state = update(params, {"w": g}, state, lr=lr, **settings)
    assert_allclose([stepped["w"], params["w"], given["w"]], [expected, expected, START], 1e-5)


def test_single_steps():
    x, m, v, y, buffer = fv.constant(START), fv.zeros(5), fv.zeros(5), fv.constant(START), None
    for t, (lr, g) in enumerate(zip(RATES, GRADS, strict=True), 1):
        x, m, v = optim.adamw_step(x, g, m, v, t, lr=lr)
        y, buffer = optim.sgd_step(y, g, buffer, lr=lr, momentum=0.9)
    assert_allclose([x, y], [adam(0), sgd(0.9)], 1e-5)


def test_groups_and_half_precision():
    a, b = nn.Parameter(1.0), nn.Parameter(fv.ones((), dtype=fv.bfloat16))
    optimizer = optim.Adam([{"params": iter([a])}, {"params": [b], "lr": 0.5}], lr=0.25)
    (a + b).backward()
    optimizer.step()
    assert_allclose([a, b], [0.75, 0.5])
    assert b.dtype is fv.bfloat16 and optimizer.state_dict()["v.1"].dtype is fv.float32


def test_schedules():
    cases = [
        (optim.warmup_cosine_decay_schedule(0, 2, 2, 4, 1), [0, 1, 2, 1.5, 1, 1]),
        (optim.exponential_decay(4, 2, 0.5, staircase=True), [4, 4, 2, 2, 1, 1]),
        (optim.piecewise_constant_schedule(1, {1: 0.5, 4: 4}), [1, 0.5, 0.5, 0.5, 2, 2]),
    ]
    actual = fv.compile(lambda steps: [schedule(steps) for schedule, _ in cases])(np.arange(6))
    assert_allclose(actual, [np.array(rates) for _, rates in cases])


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda o: lr_scheduler.StepLR(o, 2, 0.5), [2, 2, 1, 1]),
        (lambda o: lr_scheduler.CosineAnnealingLR(o, 2, 1.0), [2, 1.5, 1, 1]),
        (lambda o: lr_scheduler.LambdaLR(o, lambda n: min(n, 2)), [0, 2, 4, 4]),
    ],
)
def test_schedulers(make, expected):
    scheduler = make(optim.SGD([nn.Parameter(0.0)], lr=2))
    for rate in expected:
        assert scheduler.get_last_lr() == [pytest.approx(rate)]
        scheduler.step()


def test_clipping():
    grads = {"a": fv.constant([3.0, 0.0]), "b": fv.constant(-4.0)}
    assert_allclose([optim.global_norm(grads), optim.global_norm(grads, np.inf)], [5, 4])
    assert_allclose(optim.clip_by_global_norm(grads, 1), fv.tree_map(lambda g: g / 5, grads))
    assert_allclose(optim.clip_by_global_norm(grads, 6), grads, 0, 0)
    assert_allclose(optim.clip_by_value(grads, 2), {"a": np.array([2, 0]), "b": -2})
    w = nn.Parameter([0.0, 0.0])
    w.grad = [3, -4]
    assert nn.utils.clip_grad_norm_(w, 2.5).item() == 5
    nn.utils.clip_grad_value_([w], 1.75)
    assert_allclose(w.grad, np.array([1.5, -1.75]))


def test_the_values_of_a_dict_and_generators_count_as_lists():
    params = {"w": nn.Parameter([0.0, 0.0])}
    params["w"].grad = [3, -4]
    assert optim.global_norm(x.grad for x in params.values()).item() == 5
    assert optim.clip_grad_norm_(params.values(), 2.5).item() == 5
    optim.SGD(params.values(), lr=1).step()
    assert_allclose(params["w"], np.array([-1.5, 2]))
    with pytest.raises(TypeError, match="a set is no pytree"):
        optim.clip_grad_norm_(set(params.values()), 1)


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        (lambda: optim.SGD([], lr=1), ValueError, "no parameters"),
        (lambda: optim.SGD([START], lr=-1), ValueError, "lr must be"),
        (lambda: optim.Adam([START], betas=(1, 0.9)), ValueError, "beta1"),
        (lambda: optim.SGD([START], lr=1).step(), RuntimeError, "no gradients"),
        (lambda: optim.SGD([START], lr=1).step([GRADS]), ValueError, r"gradient \(4, 5\)"),
        (lambda: optim.sgd_update({"a": START}, {"b": START}, lr=1), ValueError, "structure"),
        (lambda: optim.adamw_update(START, START, optim.adamw_init([]), lr=1), ValueError, "for 0"),
    ],
)
def test_errors(action, error, message):
    with pytest.raises(error, match=message):
        action()


def test_clearing_caches_between_steps():
    w = nn.Parameter(0.0)
    optimizer = optim.SGD([w], lr=1)
    for _ in range(2):
        (w * 2).backward()
        optimizer.step()
        fv._clear_caches()
    assert w.item() == -6


@pytest.mark.skipif(not fv.accelerator_count(), reason="there is no accelerator")
def test_a_model_trains_on_a_device(tmp_path):
    def train(device):
        fv.seed(0)
        model = nn.Linear(5, 2).to(device)
        optimizer = optim.AdamW(model, lr=0.1)

        @fv.compile(fullgraph=True)
        def step():
            model(GRADS).square().mean().backward()
            optimizer.step(), optimizer.zero_grad()

        step()
        nn.save_checkpoint(tmp_path / "a", model, optimizer)
        nn.load_checkpoint(tmp_path / "a", model, optimizer)
        step(), step()
        assert model.weight.device == device and step.stats.misses == 1
        return model.cpu().state_dict()

    assert_allclose(train(fv.Accelerator()), train(fv.CPU()), 1e-4, 1e-5)
