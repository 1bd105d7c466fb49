"""Trains a classifier of scikit-learn's digits. digits_mlp.py and digits_cnn.py give the model."""

import argparse
from collections.abc import Callable
from pathlib import Path

from progress import run_steps

import fervor as fv
from fervor import nn
from fervor.nn import optim

BATCH = 64


def load() -> list[fv.Tensor]:
    """Images of `[8, 8, 1]` to train on and to hold out, and then the labels of each."""
    try:
        from sklearn.datasets import load_digits
        from sklearn.model_selection import train_test_split
    except ImportError as error:
        raise SystemExit(f"{error}: pip install 'fervor[examples]'") from None

    pixels, labels = load_digits(return_X_y=True)
    images = (pixels / 16).astype("float32").reshape(-1, 8, 8, 1)
    parts = train_test_split(images, labels, test_size=0.25, stratify=labels, random_state=0)
    return [fv.constant(part) for part in parts]


def train(make_model: Callable[[], nn.Module], name: str) -> None:
    parser = argparse.ArgumentParser(description=f"Trains {name} and tests it on held-out digits.")
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", type=Path, default=f"{name}_loss.png")
    options = parser.parse_args()
    if options.steps < 1:
        parser.error("--steps must be at least 1")

    fv.seed(options.seed)
    images, test_images, labels, test_labels = load()
    model = make_model()
    schedule = optim.warmup_cosine_decay_schedule(0, 1e-2, options.steps // 10, options.steps)
    optimizer = optim.AdamW(model, lr=schedule, weight_decay=0.01)

    @fv.compile
    def step() -> fv.Tensor:
        batch = fv.randint(len(images), (BATCH,))
        logits = model(images[batch])
        loss = nn.functional.cross_entropy_loss(logits, labels[batch], label_smoothing=0.05)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        return loss

    run_steps(step, options.steps, name, options.plot)
    model.eval()
    with fv.no_grad():
        accuracy = (fv.compile(model)(test_images).argmax(-1) == test_labels).mean()
    print(f"held-out accuracy: {accuracy:.2%}")
