"""Modules, layers and losses, against NumPy."""

import copy
import pickle
from collections import OrderedDict

import numpy as np
import pytest
from checks import sample

import fervor as fv
from fervor import nn
from fervor.nn import finetune
from fervor.nn import functional as F
from fervor.testing import assert_allclose

X = sample((6, 4))
LABELS = np.array([0, 3, 1, 1, 2, 0])


class Tied(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.Linear(4, 4)
        self.layers = [self.first, nn.Linear(4, 4, bias=False)]
        self.layers[1].weight = self.first.weight
        self.heads = nn.ModuleDict({"a": nn.Linear(4, 4)})
        self.mask, self.table = fv.arange(4) > 0, np.ones(4, np.float32)

    def forward(self, x):
        for layer in self.layers:
            x = layer(x)
        return self.heads["a"](x) * self.mask * self.table


def test_names_and_modes():
    model = Tied()
    names = ["first.weight", "first.bias", "heads.a.weight", "heads.a.bias"]
    assert [name for name, _ in model.named_parameters()] == names
    assert list(model.state_dict()) == [*names, "mask"]
    assert all(isinstance(x, nn.Parameter) for x in model.parameters())
    assert not any(module.training for module in model.eval().modules())
    assert "(first): Linear(in_features=4, out_features=4)" in repr(model)
    named = nn.Sequential(OrderedDict(hidden=nn.Linear(4, 2), act=nn.ReLU()))
    assert named.hidden is named[0] and list(named.state_dict()) == ["hidden.weight", "hidden.bias"]
    assert {x.dtype for x in fv.tree_leaves(model.to(fv.float64))} == {fv.float64, fv.bool}


def test_copies_keep_shared_weights_shared():
    model = Tied()
    arrays = fv.tree_map(np.asarray, model)
    mapped = fv.tree_map(fv.constant, arrays)
    for twin in (copy.deepcopy(model), pickle.loads(pickle.dumps(model)), mapped):
        assert twin.layers[0] is twin.first and twin.layers[1].weight is twin.first.weight
        assert_allclose(twin(X), model(X))
        twin.first.weight.zero_()
    assert model.first.weight.to_numpy().any()
    assert fv.tree_leaves(fv.tree_map(lambda x: x.ndim, model)) == [2, 1, 2, 1, 1]


def test_transforms_over_modules():
    model = Tied()
    model.heads.requires_grad_(False)
    grads = fv.grad(lambda m: m(X).sum())(model)
    fv.vmap(lambda m, x: m(x), in_axes=(None, 0))(model, X).sum().backward()
    assert_allclose(grads.first.weight, model.first.weight.grad, 1e-4, 1e-5)
    assert model.heads["a"].weight.grad is None and not grads.heads["a"].weight.to_numpy().any()
    members = [nn.Linear(4, 2), nn.Linear(4, 2)]
    stacked = fv.tree_map(lambda *xs: fv.stack(xs), *members)
    assert_allclose(fv.vmap(lambda m: m(X))(stacked), fv.stack([m(X) for m in members]))


def test_load_state_dict_is_all_or_nothing():
    model = nn.Linear(4, 2)
    before = model.state_dict()
    with pytest.raises(ValueError, match=r"unexpected: `b`; wrong: `bias` has the shape \(3,\)"):
        model.load_state_dict({"weight": np.ones((4, 2)), "bias": np.ones(3), "b": 1})
    assert_allclose(model.state_dict(), before, 0, 0)


def standardised(x, axes):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + 1e-5)


def test_norms():
    images = sample((3, 2, 5, 4))
    grouped = standardised(images.reshape(3, 2, 5, 2, 2), (1, 2, 4)).reshape(images.shape)
    rms = images / np.sqrt((images**2).mean(-1, keepdims=True) + 1e-5)
    layers = [nn.LayerNorm((5, 4)), nn.GroupNorm(2, 4), nn.RMSNorm(4), nn.BatchNorm2d(4)]
    actual = fv.compile(lambda x: [layer(x) for layer in layers])(images)
    expected = [standardised(images, (2, 3)), grouped, rms, standardised(images, (0, 1, 2))]
    assert_allclose(actual, expected, 1e-4, 1e-5)
    mean, variance = 0.1 * images.mean((0, 1, 2)), 0.9 + 0.1 * images.var((0, 1, 2), ddof=1)
    assert_allclose(list(layers[3].buffers()), [mean, variance])
    assert_allclose(layers[3].eval()(images), (images - mean) / np.sqrt(variance + 1e-5), 1e-4)


def test_convolutions_and_pools():
    model = nn.Sequential(
        nn.Conv2d(2, 4, 3, padding=1, groups=2),
        nn.MaxPool2d(2),
        nn.ConvTranspose2d(4, 3, 3, stride=2, padding=1, output_padding=1),
        nn.AvgPool2d(3),
        nn.Flatten(1, 2),
        nn.Conv1d(3, 5, 2, dilation=2),
    )

    def both(x):
        y = fv.max_pool2d(fv.conv2d(x, model[0].weight, padding=1, groups=2), kernel_size=2)
        y = fv.conv2d_transpose(y, model[2].weight, stride=2, padding=1, output_paddings=1)
        y = fv.avg_pool2d(y, kernel_size=3).reshape(2, 4, 3)
        return model(x), fv.conv1d(y, model[5].weight, dilation=2)

    actual, expected = fv.compile(both)(sample((2, 6, 6, 2)))
    assert actual.shape == (2, 2, 5)
    assert_allclose(actual, expected)


def log_softmax(x):
    return x - np.log(np.exp(x).sum(-1, keepdims=True))


def test_attention_layers():
    layer, x = nn.MultiHeadAttention(4, 2), sample((2, 3, 4))
    decoder = nn.TransformerDecoderLayer(4, 2, 8).eval()
    q, k, v = (
        (x @ each.weight.to_numpy()).reshape(2, 3, 2, 2).swapaxes(1, 2)
        for each in (layer.q_proj, layer.k_proj, layer.v_proj)
    )
    weights = np.exp(log_softmax(np.where(np.tri(3) > 0, q @ k.mT / np.sqrt(2), -np.inf)))
    expected = (weights @ v).swapaxes(1, 2).reshape(x.shape) @ layer.out_proj.weight.to_numpy()
    run = fv.compile(lambda a, b: (layer(a, a, a, is_causal=True), decoder(a, b, is_causal=True)))
    actual, decoded = run(x, x)
    assert_allclose(actual, expected, 1e-4, 1e-5)
    changed = x * np.float32([1, 1, -1])[:, None]
    assert_allclose(run(changed, x)[1][:, :2], decoded[:, :2])
    assert not np.allclose(run(x, changed)[1][:, :2], decoded[:, :2])


def test_losses():
    y, weight = sample((6, 4), low=0, high=1, seed=1), np.float32([1, 2, 3, 4])
    logs, p = log_softmax(X), 1 / (1 + np.exp(-X))
    picked, error = -logs[np.arange(6), LABELS], np.abs(X - y)
    shares = weight[LABELS] * (LABELS != 1)
    binary = -(y * np.log(p) + (1 - y) * np.log(1 - p)).mean()
    cases = [
        (lambda: F.mse_loss(X, y), (error**2).mean()),
        (lambda: nn.L1Loss(reduction="sum")(X, y), error.sum()),
        (lambda: F.huber_loss(X, y, "none"), np.where(error < 1, error**2 / 2, error - 0.5)),
        (lambda: F.binary_cross_entropy(p, y), binary),
        (lambda: F.binary_cross_entropy_with_logits(X, y), binary),
        (lambda: F.kl_div(logs, y, reduction="batchmean"), (y * (np.log(y) - logs)).sum() / 6),
        (lambda: F.cross_entropy_loss(X, LABELS), picked.mean()),
        (lambda: F.cross_entropy_loss(X.T, LABELS, axis=0), picked.mean()),
        (lambda: F.cross_entropy_loss(X, np.eye(4)[LABELS]), picked.mean()),
        (lambda: F.cross_entropy_loss([[0, -np.inf]], [[1.0, 0.0]]), 0),
        (
            lambda: F.cross_entropy(X, LABELS, label_smoothing=0.5),
            (picked.mean() - logs.mean()) / 2,
        ),
        (
            lambda: nn.CrossEntropyLoss(weight=weight, ignore_index=1)(X, LABELS),
            (picked * shares).sum() / shares.sum(),
        ),
    ]
    actual = fv.compile(lambda: [ours() for ours, _ in cases])()
    assert_allclose(actual, [expected for _, expected in cases], 1e-5, 1e-5)


def test_dropout_is_fresh_and_reproducible():
    run, ones = fv.compile(nn.Dropout(0.25)), fv.ones(4000)
    start = fv.get_rng_state()
    first, second = run(ones).to_numpy(), run(ones).to_numpy()
    assert set(first) == {0, np.float32(4 / 3)} and (first != second).any()
    assert (first == 0).mean() == pytest.approx(0.25, abs=0.05)
    fv.set_rng_state(start)
    assert_allclose(F.dropout(ones, 0.25), first, 0, 0)


def test_initialisers():
    fv.seed(0)
    shape = (3, 3, 20, 40)
    for make, variance in [
        (nn.init.xavier_normal, 2 / 540),
        (nn.init.he_uniform, 2 / 180),
        (nn.init.lecun_normal, 1 / 180),
        (nn.init.truncated_normal, 0.774),
    ]:
        assert make(shape).to_numpy().var() == pytest.approx(variance, rel=0.1)
    q = nn.init.orthogonal_(nn.Linear(3, 5).weight).to_numpy()
    assert_allclose(q @ q.T, np.eye(3))


def test_lora():
    weight = sample((4, 3))
    adapter = finetune.init_lora_adapter(weight, rank=2)
    assert_allclose(finetune.lora_linear(X, weight, adapter), X @ weight)
    adapter["B"] = fv.constant(sample((2, 3)))
    delta = 4 * adapter["A"].to_numpy() @ adapter["B"].to_numpy()
    assert_allclose(finetune.tree_lora_delta({"layer": adapter}, 8), {"layer": delta})
    assert_allclose(finetune.lora_linear(X, weight, adapter, 8), X @ (weight + delta), 1e-4)
    assert_allclose(finetune.unmerge_lora_weight(weight + delta, adapter, 8), weight)
    layer = finetune.LoRALinear(nn.Linear(4, 3), rank=2)
    layer.B.copy_(adapter["B"])
    layer(X).sum().backward()
    assert [name for name, x in layer.named_parameters() if x.grad is not None] == ["A", "B"]
    assert_allclose(layer.merged()(X), layer(X), 1e-4)


def test_nf4_rounds_to_the_nearest_code():
    weight = sample((5, 7))
    weight[0] = 0
    packed = finetune.quantize_nf4(weight, block_size=3)
    assert packed["indices"].type == fv.zeros(18, dtype=fv.uint8).type
    choices = np.repeat(packed["scales"].to_numpy(), 3)[:35, None] * finetune.NF4_CODEBOOK
    nearest = choices[np.arange(35), np.abs(choices - weight.reshape(35, 1)).argmin(1)]
    assert_allclose(fv.compile(finetune.dequantize_nf4)(packed), nearest.reshape(5, 7))


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        (lambda: F.mse_loss(X[:, :1], X[:, 0]), ValueError, r"\(6, 1\), the targets \(6,\)"),
        (lambda: F.cross_entropy_loss(X, LABELS - 1), IndexError, "out of"),
        (lambda: F.cross_entropy_loss(X, LABELS[:2]), ValueError, "labels of shape"),
        (lambda: nn.LayerNorm(3)(X), ValueError, "does not end in"),
        (lambda: nn.BatchNorm(3)(X), ValueError, "4 channels"),
        (lambda: nn.BatchNorm(4)(X[:1]), ValueError, "two values"),
        (lambda: nn.MultiHeadAttention(5, 2), ValueError, "heads"),
        (lambda: nn.Conv2d(3, 4, 3, groups=2), ValueError, "groups"),
        (lambda: nn.Flatten(1, 0)(X), ValueError, "comes after"),
        (lambda: nn.Dropout(1.5), ValueError, "probability"),
        (lambda: nn.Module()(X), NotImplementedError, "forward"),
    ],
)
def test_errors(action, error, message):
    with pytest.raises(error, match=message):
        action()


def test_random_integers_orders_and_flips():
    def draw():
        return fv.randint(-2, 3, (5000,)), fv.permutation(50), fv.bernoulli(0.2, (5000,))

    fv.seed(3)
    numbers, order, flips = (x.to_numpy() for x in draw())
    assert_allclose(np.bincount(numbers + 2) / 5000, np.full(5, 0.2), 0, 0.03)
    assert sorted(order) == list(range(50)) != list(order)
    assert flips.mean() == pytest.approx(0.2, abs=0.03)
    fv.seed(3)
    compiled = fv.compile(draw, fullgraph=True)
    assert_allclose(compiled(), (numbers, order, flips), 0, 0)
    assert (compiled()[1].to_numpy() != order).any()
    assert sorted(fv.permutation(X).tolist()) == sorted(X.tolist())
    with pytest.raises(ValueError, match="choices"):
        fv.randint(3, 3)
