"""Checks that hold for any number of ranks. test_distributed.py runs them alone and by mpirun."""

import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fervor as fv
from fervor import P, distributed, nn
from fervor.core.sharding import DeviceMesh, DimSpec
from fervor.nn import functional as F
from fervor.ops import communication

RANK, RANKS = distributed.rank(), distributed.world_size()
CHECKS = []


def check(function):
    CHECKS.append(function)
    return function


def grid():
    return DeviceMesh("grid", (2, 2), ("dp", "tp"))


def line():
    return DeviceMesh("line", (4,), ("i",))


def arrays(*shapes):
    generator = np.random.default_rng(0)
    return [generator.standard_normal(shape).astype(np.float32) for shape in shapes]


def same(actual, expected):
    for a, b in zip(fv.tree_leaves(actual), fv.tree_leaves(expected), strict=True):
        assert np.shape(a) == np.shape(b)
        assert_allclose(a, b, rtol=2e-4, atol=2e-5)


def spec(x):
    return [tuple(dim.axes) for dim in x.sharding.dim_specs]


def mlp_loss(x, w1, w2):
    return fv.mean((fv.tanh(x @ w1) @ w2) ** 2)


MLP_SPECS = P("dp", None), P(None, "tp"), P("tp", None)
MLP_SHAPES = (4, 6), (6, 8), (8, 2)


def sharded(values, mesh, specs):
    return [fv.shard(x, mesh, each) for x, each in zip(values, specs, strict=True)]


@check
def the_values_of_a_dict_and_generators_count_as_lists(folder):
    params = {"w": nn.Parameter([RANK + 1.0])}
    distributed.broadcast_parameters(params.values())
    assert params["w"].item() == 1
    (mean,) = distributed.average_gradients(fv.constant([2.0 * RANK]) for _ in params)
    assert mean.item() == distributed.world_size() - 1


@check
def data_parallel_training_equals_one_process(folder):
    x, y = arrays((8, 6), (8, 2))

    def train(seed, shares, compiled):
        fv.seed(seed)
        model = nn.Sequential(nn.Linear(6, 8), nn.ReLU(), nn.Linear(8, 2))
        optimizer = nn.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)

        def step(x, y):
            fv.mean((model(x) - y) ** 2).backward()
            if shares:
                distributed.sync_gradients(model, bucket_bytes=100)
            optimizer.step()
            optimizer.zero_grad()

        if shares:
            distributed.broadcast_parameters(model)
        run = fv.compile(step, fullgraph=True) if compiled else step
        places = []
        for _ in range(4):
            run(*map(fv.constant, distributed.local_batch((x, y)) if shares else (x, y)))
            state = [*model.parameters(), *optimizer.state_dict().values()]
            places.append({x.to_numpy().ctypes.data for x in state if np.ndim(x)})
            del state
        assert not compiled or places[-1] == places[-2], "the step is not in place"
        return model

    expected = list(train(0, False, False).parameters())
    same(list(train(RANK, True, False).parameters()), expected)
    model = train(RANK, True, True)
    same(list(model.parameters()), expected)

    distributed.save_checkpoint(folder / "model.safetensors", model)
    fresh = nn.Sequential(nn.Linear(6, 8), nn.ReLU(), nn.Linear(8, 2))
    nn.load_checkpoint(folder / "model.safetensors", fresh)
    same(list(fresh.parameters()), expected)

    _, *weights = arrays(*MLP_SHAPES)
    gradients = fv.compile(lambda x, *weights: fv.grad(mlp_loss, (1, 2))(x, *weights))
    own = gradients(distributed.local_batch(x), *weights)
    same(distributed.average_gradients(own), gradients(x, *weights))

    masks = fv.compile(lambda: distributed.all_gather(F.dropout(fv.ones(64))))()
    assert len({tuple(mask) for mask in masks.tolist()}) == RANKS


@check
def ranks_reduce_every_dtype(folder):
    def combine(x, half, flag, small):
        return (
            distributed.all_reduce((x, half, small)),
            distributed.all_reduce(flag, "max"),
            distributed.all_reduce(fv.where(flag, np.nan, x), "min"),
            distributed.broadcast(x, RANKS - 1),
            distributed.all_gather(x),
            fv.grad(lambda x: fv.sum(distributed.all_reduce(x * x, "mean")))(x),
        )

    def own(rank):
        return np.arange(7, dtype=np.float32) + rank

    x, everyone = own(RANK), np.stack([own(rank) for rank in range(RANKS)])
    small = np.full(70, 100, np.int8)
    total = everyone.sum(0)
    expected = [total, total, small * np.int8(RANKS), True, x * np.nan, everyone[-1], everyone]
    # Messages of three elements stand for those of more than MPI can count.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("fervor._src.sharding.exchange.MAX_COUNT", 3)
        flag = fv.constant(RANK == RANKS - 1)
        results = fv.compile(combine)(x, fv.constant(x, dtype=fv.bfloat16), flag, small)
    same(results, [*expected, 2 * x])


@check
def tensor_parallel_mlp_equals_the_unsharded_one(folder):
    values = arrays(*MLP_SHAPES)
    both = fv.value_and_grad(mlp_loss, (0, 1, 2))
    expected = fv.compile(both)(*values)
    parts = sharded(values, grid(), MLP_SPECS)
    assert (parts[1].local_shape, parts[1].global_shape, parts[1].num_shards) == ((6, 4), (6, 8), 4)
    assert spec(parts[0] @ parts[1]) == [("dp",), ("tp",)]
    assert np.prod((parts[0] @ parts[1])._data.part.shape) == 32 // RANKS
    for run in both, fv.compile(both, fullgraph=True):
        loss, gradients = run(*parts)
        same((loss, gradients), expected)
        assert [spec(g) for g in gradients] == [spec(x) for x in parts]
    inside = fv.compile(lambda *xs: both(*sharded(xs, grid(), MLP_SPECS)), fullgraph=True)
    same(inside(*values), expected)

    for x in parts:
        x.requires_grad_()
    mlp_loss(*parts).backward()
    same([x.grad for x in parts], expected[1])

    @fv.compile(fullgraph=True)
    def descend():
        parts[1].grad = None
        mlp_loss(*parts).backward()
        with fv.no_grad():
            parts[1] -= parts[1].grad

    weights = parts[1]
    descend()
    same(weights, values[1] - expected[1][1])
    assert spec(weights) == [(), ("tp",)]

    layer = nn.Linear(6, 8)
    layer.weight.data = weights.detach()
    distributed.save_checkpoint(folder / "layer.safetensors", layer)
    nn.load_checkpoint(folder / "layer.safetensors", layer)
    same(layer.weight, weights)
    assert spec(layer.weight) == [(), ("tp",)]


@check
def blocks_have_the_unsharded_derivatives(folder):
    def block_loss(x, w1, w2):
        y = fv.all_reduce(fv.tanh(x @ w1) @ w2, "tp")
        return fv.pmean(fv.mean(y**2), "dp")

    def derivatives(loss):
        gradient = fv.grad(loss, (0, 1, 2))

        def run(*xs):
            second = fv.grad(lambda *xs: fv.sum(gradient(*xs)[1] ** 2), (1, 2))(*xs)
            batch = fv.vmap(loss, (0, None, None))(fv.stack([xs[0], 2 * xs[0]]), *xs[1:])
            return gradient(*xs), second, fv.jvp(loss, xs, xs), batch

        return fv.compile(run, fullgraph=True)

    values = arrays(*MLP_SHAPES)
    expected = derivatives(mlp_loss)(*values)
    same(derivatives(fv.shard_map(block_loss, grid(), MLP_SPECS, P()))(*values), expected)
    within = fv.shard_map(fv.grad(block_loss, (0, 1, 2)), grid(), MLP_SPECS, MLP_SPECS)
    same(fv.compile(within)(*values), expected[0])
    specs = {i: fv.ShardingSpec(grid(), each) for i, each in enumerate(MLP_SPECS)}
    same(fv.shard_map(mlp_loss, grid(), specs)(*values), expected[2][0])


@check
def collectives_on_blocks_and_their_transposes(folder):
    def body(x):
        ring = [(i, (i + 1) % 4) for i in range(4)]
        rolled, _ = fv.scan(lambda c, _: (fv.ppermute(c, "i", ring), None), x, fv.zeros(2))
        return (
            fv.all_gather(x, "i", tiled=True),
            fv.reduce_scatter(x, "i", axis=1, tiled=True),
            fv.all_to_all(x, "i", 1, 0, tiled=True),
            fv.ppermute(x, "i", [(0, 1), (1, 3)]),
            fv.all_reduce(x, "i", reduce_op="max"),
            x * fv.axis_index("i"),
            rolled,
        )

    def whole(x):
        blocks, zeros = x.reshape(4, 2, 4), fv.zeros((2, 4))
        shifted = fv.concatenate([zeros, x[:2], zeros, x[2:4]])
        scaled = x * (fv.arange(8) // 2)[:, None]
        return x, blocks.sum(0), x, shifted, blocks.max(0), scaled, fv.concatenate([x[4:], x[:4]])

    def with_gradient(function):
        def run(x):
            results, pullback = fv.vjp(function, x)
            return results, pullback(tuple(fv.sin(y + i) for i, y in enumerate(results)))

        return fv.compile(run, fullgraph=True)

    columns, rows = P(None, "i"), P("i")
    mapped = fv.shard_map(body, line(), rows, (P(), columns, columns, rows, P(), rows, rows))
    (x,) = arrays((8, 4))
    same(with_gradient(mapped)(x), with_gradient(whole)(x))


@check
def collectives_follow_the_sharding(folder):
    def collectives(x):
        return (
            fv.all_reduce(x),
            fv.all_gather(x, 0),
            fv.all_to_all(x, 1, 0),
            fv.reduce_scatter(x, 1),
            fv.ppermute(x * 2, [(i, (i + 1) % 4) for i in range(4)]),
            fv.distributed_broadcast(x),
        )

    (x,) = arrays((8, 4))
    results = fv.compile(collectives, fullgraph=True)(fv.shard(x, line(), P("i")))
    total = x.reshape(4, 2, 4).sum(0)
    same(results, [total, x, x, total, np.roll(2 * x, 2, 0), x])
    whole, rows, columns = [(), ()], [("i",), ()], [(), ("i",)]
    assert [spec(y) for y in results] == [whole, whole, columns, columns, rows, whole]


@check
def every_layout_becomes_every_other(folder):
    mesh = DeviceMesh("box", (2, 4), ("a", "b"))
    specs = [P("a", "b"), P(("b", "a")), P(None, ("a", "b")), P("b", "a"), P(None, "b"), P()]
    x = np.arange(64, dtype=np.int32).reshape(8, 8)

    def moves(x):
        ys = [fv.shard(x, mesh, old) for old in specs]
        moved = [fv.reshard(y, mesh, new) for y in ys for new in specs]
        moved += [y.reshape(2, 4, 8).T.reshape(32, 2).T.reshape(2, 8, 4) for y in ys]
        return fv.stack([y.gather().reshape(8, 8) for y in moved])

    viewed = x.reshape(2, 4, 8).T.reshape(32, 2).T.reshape(8, 8)
    assert_array_equal(fv.compile(moves)(x), [x] * 36 + [viewed] * 6)
    uneven = fv.shard(x[:7], line(), P("i"))
    assert [uneven.shard_shape(i)[0] for i in range(4)] == [2, 2, 2, 1]
    assert_array_equal(uneven + 1, x[:7] + 1)


@check
def operations_keep_their_values_and_shardings(folder):
    def operations(image, filter, q, x):
        rows = fv.constant([3, 0, 3, 1])
        return (
            fv.max_pool2d(fv.conv2d(image, filter), kernel_size=2),
            F.scaled_dot_product_attention(q, q, q, is_causal=True),
            fv.softmax(q, -1),
            x[rows].max(1) + x.cumsum(0)[1:, ::2].sum() + fv.sort(x, 0)[0, 0],
            fv.cond(x.sum() > 0, lambda x: x @ x, lambda x: -x, x),
            fv.scan(lambda c, row: (fv.tanh(c @ x + row), c), fv.zeros((4, 4)), x),
        )

    def run(*xs):
        results, pullback = fv.vjp(operations, *xs)
        looped = fv.while_loop(lambda x: abs(x).sum() < 100, lambda x: 2 * x, xs[-1])
        return results, pullback(results), looped

    values = arrays((2, 5, 5, 2), (2, 2, 2, 4), (2, 2, 3, 4), (4, 4))
    specs = P("dp"), P(None, None, None, "tp"), P("dp", "tp"), P("dp", "tp")
    compiled = fv.compile(run, fullgraph=True)
    results = compiled(*sharded(values, grid(), specs))
    same(results, compiled(*values))
    assert spec(results[0][0]) == [("dp",), (), (), ("tp",)]
    assert spec(results[0][1]) == spec(results[0][2]) == [("dp",), ("tp",), (), ()]


@check
def a_pipeline_equals_its_stages_in_turn(folder):
    mesh = DeviceMesh("2d", (2, 2), ("dp", "pp"))
    stage = fv.transforms.vmap(lambda x, w: fv.ops.relu(x @ w), spmd_axis_name="pp", mesh=mesh)
    is_first = fv.shard(np.array([True, False]).reshape(2, 1, 1), mesh, [DimSpec(["pp"]), None])

    def pipelined(x, w):
        state, outputs = fv.shard(fv.zeros((2, 4, 3)), mesh, P("pp", "dp")), []
        for tick in range(4):
            shifted = communication.ppermute(stage(state, w), [(0, 1), (1, 0), (2, 3), (3, 2)])
            outputs.append(fv.where(is_first, shifted, 0).sum(0))
            state = fv.where(is_first, x[tick % 2], shifted)
        return fv.mean(fv.stack(outputs[2:]) ** 2)

    x, w = arrays((2, 4, 3), (2, 3, 3))
    plain = fv.value_and_grad(lambda x, w: fv.mean(((x @ w[0]).relu() @ w[1]).relu() ** 2), (0, 1))
    both = fv.compile(fv.value_and_grad(pipelined, (0, 1)), fullgraph=True)
    same(both(*sharded([x, w], mesh, [P(None, "dp"), P("pp")])), fv.compile(plain)(x, w))


if __name__ == "__main__":
    for each in CHECKS:
        each(Path(sys.argv[1]))
    with pytest.raises(ValueError, match="multiple of the number of ranks"):
        DeviceMesh("odd", (3,), ("i",))
    print(f"rank {RANK} passed {len(CHECKS)} checks")
