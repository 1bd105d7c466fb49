"""Compares ONNX sessions with ONNX Runtime's: speed, loading, peak memory and results."""

import os
import subprocess
import sys
import tempfile

from onnx_contender import MODELS, WORKLOADS
from tensors import HERE, contenders, peers_python, table

PEER, SCRIPT, TOLERANCE = "ORT", "onnx_contender.py", 1e-4


def compare(rounds: int) -> None:
    environment = os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1"}
    subprocess.run([peers_python(), HERE / "onnx_models.py", MODELS], env=environment, check=True)
    runs, loads, notes = [], [], []
    for model, shapes in WORKLOADS.items():
        names = [" ".join(map(str, (model, *shape))) for shape in shapes]
        with tempfile.TemporaryDirectory() as cache:
            with contenders(PEER, SCRIPT, cache) as both:
                loads.append((f"{model}, first", *(each.ask("load", names[0]) for each in both)))
                error = 0.0
                for name in names:
                    error = max(error, *(each.ask("error", name) for each in reversed(both)))
                    times = [[each.ask("seconds", name) for each in both] for _ in range(rounds)]
                    runs.append((name, *map(min, zip(*times, strict=True))))
                ours, theirs = (each.ask("peak", model) / 2**20 for each in both)
            times = []
            for _ in range(rounds):
                with contenders(PEER, SCRIPT, cache) as both:
                    times.append([each.ask("load", names[0]) for each in both])
            loads.append((f"{model}, cached", *map(min, zip(*times, strict=True))))
        notes.append(f"{model}: peak {ours:.0f} MB against {theirs:.0f}, error {error:.1e}")
        if not error <= TOLERANCE:
            sys.exit(f"{model} differs from ONNX Runtime by {error:.1e} of its range")
    table(PEER, "ms", runs)  # type: ignore[arg-type]
    print("loading, and the first run")
    table(PEER, "ms", loads)  # type: ignore[arg-type]
    print(*notes, sep="\n")
