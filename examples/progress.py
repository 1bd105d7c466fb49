"""The progress bar and the loss plot that the training examples share."""

from collections.abc import Callable
from pathlib import Path

import fervor as fv


def run_steps(step: Callable[[], fv.Tensor], count: int, title: str, plot: Path) -> list[float]:
    """Calls `step`, which gives a loss, and saves a plot of the losses."""
    try:
        from matplotlib.figure import Figure
        from tqdm import tqdm
    except ImportError as error:
        raise SystemExit(f"{error}: pip install 'fervor[examples]'") from None

    losses = []
    with tqdm(range(count), desc=title, unit="step") as bar:
        for _ in bar:
            losses.append(step().item())
            bar.set_postfix_str(f"loss {losses[-1]:.4f}", refresh=False)

    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(losses, linewidth=0.8)
    axes.set(title=title, xlabel="step", ylabel="training loss", yscale="log")
    plot.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(plot, dpi=120)
    print(f"saved the loss plot as {plot}")
    return losses
