"""Measures a graph's matmul and reduction on a device, beside OpenCL C or cuBLAS."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from device_peers import Array, CuBLAS, OpenCL, Work

import fervor as fv

ROUND_SECONDS = 0.2
# A matrix's side and a sum's length. An OpenCL device may be a CPU.
SIZES = {None: (512, 1 << 22), "opencl": (2048, 1 << 24), "cuda": (4096, 1 << 26)}


def _ours(function: Callable[..., fv.Tensor], device: fv.Device, *arrays: Array) -> Work:
    compiled, tensors = fv.compile(function), [fv.to_device(x, device) for x in arrays]
    return Work(
        lambda: compiled(*tensors), device.synchronize, lambda: compiled(*tensors).to_numpy()
    )


def _seconds(work: Work, calls: int) -> float:
    started = time.perf_counter()
    for _ in range(calls):
        work.start()
    work.wait()
    return (time.perf_counter() - started) / calls


def _row(label: str, amount: float, pair: list[Work], expected: object, rounds: int) -> None:
    for work in pair:
        _seconds(work, 1)
        np.testing.assert_allclose(work.result(), np.asarray(expected), rtol=1e-3)
    calls = [max(1, int(ROUND_SECONDS / _seconds(work, 1))) for work in pair]
    # The two take turns, so that a change in the machine's load reaches both.
    times = [list(map(_seconds, pair, calls)) for _ in range(rounds)]
    ours, theirs = amount / 1e9 / np.min(times, axis=0)
    print(f"{label:28}{ours:10.1f}{theirs:10.1f}{ours / theirs:8.2f}", flush=True)


def compare(compiler: str, plugin: str | None, rounds: int) -> None:
    """Without a plugin, it takes the PoCL that `./dev test` has installed."""
    if plugin is None:
        build = Path(compiler).resolve().parent.parent
        os.environ["OCL_ICD_VENDORS"] = str(build / "pocl/etc/OpenCL/vendors")
        os.environ["POCL_CACHE_DIR"] = str(build / "pocl-cache")
    elif plugin not in SIZES:
        sys.exit(f"there is a peer for 'opencl' and for 'cuda', but none for '{plugin}'")
    try:
        device = fv.Accelerator(api=plugin or "opencl")
    except (RuntimeError, ValueError) as error:
        if plugin is None:
            return print(f"skipped, for want of the PoCL that './dev test' installs: {error}")
        sys.exit(str(error))
    lines = subprocess.check_output([compiler, "devices"], text=True).splitlines()
    listing = next(line for line in lines if line.startswith(str(device)))
    side, length = SIZES[plugin]
    peer = CuBLAS() if plugin == "cuda" else OpenCL(listing, side, length)

    rng = np.random.default_rng(0)
    a, b = rng.random((2, side, side), np.float32)
    x = rng.random(length, np.float32)
    print(f"{listing}\n{'':28}{'Fervor':>10}{peer.name:>10}{'ratio':>8}")
    pair = [_ours(fv.matmul, device, a, b), peer.matmul(a, b)]
    _row(f"matmul {side}, GFLOP/s", 2 * side**3, pair, a @ b, rounds)
    pair = [_ours(fv.sum, device, x), peer.sum(x)]
    _row(f"sum of {length}, GB/s", x.nbytes, pair, x.sum(dtype=np.float64), rounds)
