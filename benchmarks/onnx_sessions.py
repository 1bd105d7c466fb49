"""Compares ONNX sessions with ONNX Runtime's: speed, loading, peak memory and results."""

import os
import subprocess
import sys
import tempfile

from contests import HERE, QUIET, Row, Work, contenders, peers_python, race, table
from onnx_contender import MODELS, WORKLOADS, flops

PEERS, SCRIPT, TOLERANCE = ["ONNX Runtime"], "onnx_contender.py", 1e-4


def compare(rounds: int) -> None:
    command = [peers_python(), str(HERE / "onnx_models.py"), str(MODELS)]
    subprocess.run(command, env=os.environ | QUIET, check=True)
    runs, loads, notes = [], [], []
    for model, shapes in WORKLOADS.items():
        names = [" ".join(map(str, (model, *shape))) for shape in shapes]
        with tempfile.TemporaryDirectory() as cache:
            with contenders(PEERS, SCRIPT, cache) as both:
                loads.append(Row(f"{model}, first", [each.ask("load", names[0]) for each in both]))
                error = 0.0
                for name, shape in zip(names, shapes, strict=True):
                    error = max(error, *(each.ask("error", name) for each in reversed(both)))
                    runs.append(race(both, "seconds", name, rounds, Work(flops(model, shape))))
                ours, theirs = (each.ask("peak", model) / 2**20 for each in both)
            with contenders(PEERS, SCRIPT, cache) as both:
                loads.append(Row(f"{model}, cached", [each.ask("load", names[0]) for each in both]))
        notes.append(f"{model}: peak {ours:.0f} MB against {theirs:.0f}, error {error:.1e}")
        if not error <= TOLERANCE:
            sys.exit(f"{model} differs from ONNX Runtime by {error:.1e} of its range")
    table(PEERS, "ms", runs)
    print("loading, and the first run")
    table(PEERS, "ms", loads)
    print(*notes, sep="\n")
