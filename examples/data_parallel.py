"""Trains a classifier of digits on several ranks: `mpirun -n 4 python data_parallel.py`.

Without `mpirun` it runs alone, on the same batches.
"""

import argparse
from pathlib import Path

import numpy as np
from digits import BATCH, load
from digits_mlp import mlp

import fervor as fv
from fervor import distributed, nn
from fervor.nn import optim


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--checkpoint", type=Path, help="where rank 0 saves the result")
    options = parser.parse_args()
    if options.steps < 1:
        parser.error("--steps must be at least 1")

    fv.seed(0)
    images, test_images, labels, test_labels = load()
    model = distributed.broadcast_parameters(mlp())
    schedule = optim.warmup_cosine_decay_schedule(0, 1e-2, options.steps // 10, options.steps)
    optimizer = optim.AdamW(model, lr=schedule, weight_decay=0.01)

    @fv.compile
    def step(rows: fv.Tensor) -> fv.Tensor:
        logits = model(images[rows])
        loss = nn.functional.cross_entropy_loss(logits, labels[rows], label_smoothing=0.05)
        loss.backward()
        distributed.sync_gradients(model)
        optimizer.step()
        optimizer.zero_grad()
        mean: fv.Tensor = distributed.all_reduce(loss.detach(), "mean")
        return mean

    # Every rank draws the same global batch, and takes its own share.
    generator = np.random.default_rng(0)
    for number in range(options.steps):
        loss = step(distributed.local_batch(generator.integers(len(images), size=BATCH)))
        if distributed.rank() == 0 and number % 100 == 0:
            print(f"step {number}: loss {loss:.4f} on {distributed.world_size()} ranks", flush=True)

    if options.checkpoint:
        distributed.save_checkpoint(options.checkpoint, model, optimizer)
    if distributed.rank() == 0:
        model.eval()
        with fv.no_grad():
            accuracy = (fv.compile(model)(test_images).argmax(-1) == test_labels).mean()
        print(f"held-out accuracy: {accuracy:.2%}")


if __name__ == "__main__":
    main()
