"""The training steps in Fervor, with the models of examples/."""

import importlib
import sys
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

from training_workloads import CHARACTERS, LEARNING_RATE, WEIGHT_DECAY, Workload, weight

import fervor as fv
from fervor import nn

sys.path.append(str(Path(__file__).resolve().parent.parent / "examples"))
put = fv.constant


def _model(workload: Workload) -> Any:
    if workload.kind == "block":
        width = workload.batch[-1]
        return nn.TransformerEncoderLayer(width, workload.sizes[0], 4 * width, dropout=0)
    if workload.kind == "mlp":
        layers = [
            each for pair in pairwise(workload.sizes) for each in (nn.Linear(*pair), nn.ReLU())
        ]
        return nn.Sequential(layers[:-1])
    example = importlib.import_module(workload.kind)
    if workload.kind == "char_transformer":
        return example.CharTransformer(CHARACTERS)
    return example.CNN() if workload.kind == "digits_cnn" else example.mlp(dropout=0)


def make_step(workload: Workload, is_compiled: bool) -> Callable[[Any, Any], float]:
    model = _model(workload)
    for name, x in model.named_parameters():
        x.copy_(weight(name, x.shape))
    optimizer = nn.optim.AdamW(model, lr=LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    criterion = nn.MSELoss() if workload.kind == "block" else nn.CrossEntropyLoss()

    def step(x: fv.Tensor, y: fv.Tensor) -> Any:
        loss = criterion(model(x), y)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        return loss

    run = fv.compile(step, fullgraph=True) if is_compiled else step
    return lambda x, y: run(x, y).item()
