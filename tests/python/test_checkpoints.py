"""Checkpoints resume exactly, and are never half written or half loaded."""

import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from checks import DTYPES, sample

import fervor as fv
from fervor import nn
from fervor.nn import finetune, optim
from fervor.testing import assert_allclose

VERSION_1 = Path(__file__).with_name("checkpoint-v1.safetensors")


def set_up(seed):
    fv.seed(seed)
    model = nn.Sequential(nn.Linear(4, 3, bias=False), nn.BatchNorm(3), nn.Dropout(0.25))
    optimizer = optim.AdamW(model, lr=0.1)
    scheduler = optim.lr_scheduler.ExponentialLR(optimizer, 0.9)

    @fv.compile
    def step():
        loss = (model(fv.gaussian((8, 4))) - 1).square().mean()
        loss.backward()
        optimizer.step(), scheduler.step(), optimizer.zero_grad()
        return loss

    return {"model": model, "optimizer": optimizer, "scheduler": scheduler}, step


def test_a_resumed_run_is_the_same(tmp_path):
    path = tmp_path / "runs" / "last.safetensors"
    parts, step = set_up(0)
    step(), step()
    nn.save_checkpoint(path, **parts, epoch=2, metadata={"loss": np.float32(0.5)})
    expected = [step().item() for _ in range(3)]
    others, step = set_up(1)
    step()
    loaded = nn.load_checkpoint(path, **others, epoch=0)
    assert (loaded["epoch"], loaded["metadata"]) == (2, {"loss": 0.5})
    assert [step().item() for _ in range(3)] == expected
    for name, part in parts.items():
        assert_allclose(others[name].state_dict(), part.state_dict(), 0, 0)
    assert safetensors.numpy.load_file(path)["model.0.weight"].shape == (4, 3)
    assert list(path.parent.iterdir()) == [path]


def test_every_dtype_and_pytree(tmp_path):
    tensors = {dtype.name: fv.constant(sample((3,), dtype), dtype=dtype) for dtype in DTYPES}
    saved = {"all": tensors, "odd": (fv.zeros((0, 2)), fv.constant(7), None, np.arange(2), 1.5)}
    nn.save_checkpoint(tmp_path / "a", saved)
    loaded = nn.load_checkpoint(
        tmp_path / "a", fv.tree_map(lambda x: x ^ x if x is tensors["bool"] else x * 0, saved)
    )["model"]
    assert_allclose(loaded, saved, 0, 0)
    assert [x.dtype for x in loaded["all"].values()] == [tensors[n].dtype for n in loaded["all"]]


def test_finetune_checkpoints(tmp_path):
    adapter, other = (finetune.init_lora_adapter(fv.ones((3, 2)), 1) for _ in range(2))
    state = optim.adamw_update(adapter, adapter, optim.adamw_init(adapter), lr=0.1)[1]
    finetune.save_finetune_checkpoint(
        tmp_path, lora_params=adapter, optimizer_state=state, metadata={"rank": 1}
    )
    loaded = finetune.load_finetune_checkpoint(
        tmp_path, lora_template=other, optimizer_template=optim.adamw_init(other)
    )
    assert_allclose(loaded, (adapter, state, {"rank": 1}), 0, 0)


def test_version_1_still_loads():
    model = nn.Linear(2, 1, dtype=fv.bfloat16)
    optimizer = optim.SGD(model, lr=1.0, momentum=0.9)
    loaded = nn.load_checkpoint(VERSION_1, model, optimizer, epoch=0)
    assert model.weight.tolist() == [[0.5], [-2.5]] and model.bias.tolist() == [-0.5]
    assert optimizer.lr == 0.5 and optimizer.state_dict()["velocity.1"].tolist() == [1]
    assert (loaded["epoch"], loaded["metadata"], fv.get_rng_state()) == (3, {"note": "é"}, 12345)


def test_a_misfit_is_named_and_loads_nothing(tmp_path):
    nn.save_checkpoint(tmp_path / "a", nn.Sequential(nn.Linear(2, 2), nn.Linear(2, 3)))
    model = nn.Sequential(nn.Linear(2, 2), nn.Linear(2, 4, bias=False), nn.RMSNorm(4))
    before, rng = model.state_dict(), fv.get_rng_state()
    message = (
        "missing: `model.2.weight`; unexpected: `model.1.bias`; "
        r"wrong: `model.1.weight` has the shape \(2, 3\) instead of \(2, 4\)"
    )
    with pytest.raises(nn.CheckpointError, match=message):
        nn.load_checkpoint(tmp_path / "a", model)
    assert_allclose(model.state_dict(), before, 0, 0)
    assert fv.get_rng_state() == rng


def test_damage_anywhere_is_found(tmp_path):
    whole, path = VERSION_1.read_bytes(), tmp_path / "a"
    for place in range(len(whole)):
        for damaged in (
            whole[:place],
            whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :],
        ):
            path.write_bytes(damaged)
            with pytest.raises(nn.CheckpointError):
                nn.load_checkpoint(path)
    path.write_bytes(whole.replace(b'"version":"1"', b'"version":"2"'))
    with pytest.raises(nn.CheckpointError, match="version 2"):
        nn.load_checkpoint(path)


def test_a_kill_during_a_save_leaves_the_previous_file(tmp_path):
    """The kernel kills the writer, in the middle of the data, for passing a limit on size."""
    path = tmp_path / "a"
    nn.save_checkpoint(path, {"w": np.ones(4)})
    script = """
import resource, signal, sys, numpy, fervor
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))
fervor.nn.save_checkpoint(sys.argv[1], {"w": numpy.zeros(2**20)})
"""
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == -signal.SIGXFSZ
    assert len(list(tmp_path.iterdir())) > 1
    assert_allclose(nn.load_checkpoint(path, {"w": np.zeros(4)})["model"], {"w": np.ones(4)})


def test_nothing_is_pickled(tmp_path):
    with pytest.raises(TypeError, match=r"`model\.f` is a builtin_function"):
        nn.save_checkpoint(tmp_path / "a", {"f": print})
    assert not list(tmp_path.iterdir())
