"""Losses. `reduction` is "mean", "sum" or "none"."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from fervor._src.basic import widened
from fervor._src.convert import TensorLike, as_float, as_tensor, as_type
from fervor._src.dtypes import DType, working_type
from fervor._src.ops.binary import maximum, softplus, where
from fervor._src.ops.gathering import gather, take_along_axis
from fervor._src.shapes import as_axis, replaced
from fervor._src.tensor import Tensor
from fervor.nn._module import Module


def _reduced(losses: Tensor, reduction: str) -> Tensor:
    if reduction not in ("mean", "sum", "none"):
        raise ValueError(f'reduction is "mean", "sum" or "none", not {reduction!r}')
    return losses if reduction == "none" else losses.sum() if reduction == "sum" else losses.mean()


def _pair(predictions: TensorLike, targets: TensorLike, name: str) -> tuple[Tensor, Tensor]:
    """Broadcasting `[n, 1]` against `[n]` would compare every pair, which nobody means."""
    x = as_float(predictions)
    y = as_type(targets, x.dtype)
    pairs = zip(reversed(x.shape), reversed(y.shape), strict=False)
    if y.ndim > x.ndim or any(theirs != ours and theirs != 1 for ours, theirs in pairs):
        raise ValueError(f"{name}: the predictions have the shape {x.shape}, the targets {y.shape}")
    return x, y


def mse_loss(predictions: TensorLike, targets: TensorLike, reduction: str = "mean") -> Tensor:
    x, y = _pair(predictions, targets, "mse_loss")
    return _reduced((x - y).square(), reduction)


def l1_loss(predictions: TensorLike, targets: TensorLike, reduction: str = "mean") -> Tensor:
    x, y = _pair(predictions, targets, "l1_loss")
    return _reduced(abs(x - y), reduction)


def huber_loss(
    predictions: TensorLike, targets: TensorLike, reduction: str = "mean", delta: float = 1.0
) -> Tensor:
    """Half the square of an error up to `delta`, and linear beyond."""
    if not delta > 0:
        raise ValueError(f"huber_loss: delta must be positive, not {delta}")
    x, y = _pair(predictions, targets, "huber_loss")
    error = abs(x - y)
    return _reduced(
        where(error < delta, 0.5 * error * error, delta * (error - delta / 2)), reduction
    )


def smooth_l1_loss(
    predictions: TensorLike, targets: TensorLike, reduction: str = "mean", beta: float = 1.0
) -> Tensor:
    if beta == 0:
        return l1_loss(predictions, targets, reduction)
    return huber_loss(predictions, targets, reduction, beta) / beta


def binary_cross_entropy(
    probabilities: TensorLike, targets: TensorLike, *, reduction: str = "mean"
) -> Tensor:
    """Probabilities count as at least 1e-30, so that the loss and its gradient stay finite."""
    x, y = _pair(probabilities, targets, "binary_cross_entropy")
    wide = widened(x)
    yes, no = maximum(wide, 1e-30).log(), maximum(1 - wide, 1e-30).log()
    return _reduced(-(y * yes + (1 - y) * no), reduction).cast(x.dtype)


def binary_cross_entropy_with_logits(
    logits: TensorLike,
    targets: TensorLike,
    *,
    reduction: str = "mean",
    pos_weight: TensorLike | None = None,
) -> Tensor:
    x, y = _pair(logits, targets, "binary_cross_entropy_with_logits")
    positive = y if pos_weight is None else y * as_type(pos_weight, x.dtype)
    return _reduced(positive * softplus(-x) + (1 - y) * softplus(x), reduction)


def _weighted_logs(weights: Tensor, logs: Tensor) -> Tensor:
    """An impossible class costs nothing where it has no weight."""
    return weights * where((weights == 0) & logs.is_inf(), 0, logs)


def kl_div(
    log_probabilities: TensorLike, targets: TensorLike, *, reduction: str = "mean"
) -> Tensor:
    """`targets` are probabilities. "batchmean" divides the sum by the size of the first axis."""
    x, y = _pair(log_probabilities, targets, "kl_div")
    terms = y * where(y == 0, 1, y).log() - _weighted_logs(y, x)
    return terms.sum() / x.shape[0] if reduction == "batchmean" else _reduced(terms, reduction)


def nll_loss(
    log_probabilities: TensorLike,
    targets: TensorLike,
    axis: int = -1,
    *,
    weight: TensorLike | None = None,
    ignore_index: int | None = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """`cross_entropy_loss`, for inputs that have been through `logsoftmax`."""
    logs, labels = as_float(log_probabilities), as_tensor(targets)
    axis = as_axis(axis, logs.ndim)
    classes = logs.shape[axis]
    if not 0 <= label_smoothing <= 1:
        raise ValueError(f"label_smoothing lies between 0 and 1, but got {label_smoothing}")
    weights = None if weight is None else as_type(weight, logs.dtype)
    if weights is not None:
        if weights.shape != (classes,):
            raise ValueError(f"{classes} classes need as many weights, but got {weights.shape}")
        logs = logs * weights.reshape(classes, *[1] * (logs.ndim - axis - 1))

    shares = None
    if labels.shape == logs.shape and ignore_index is None:
        losses = -_weighted_logs(labels.cast(logs.dtype), logs).sum(axis)
    elif labels.shape == replaced(logs.shape, axis):
        labels = labels.cast(DType.int64)
        kept = None if ignore_index is None else labels != ignore_index
        labels = labels if kept is None else where(kept, labels, 0)
        # A negative label is out of range, and must not count from the end.
        places = where(labels < 0, labels - classes, labels)
        losses = -take_along_axis(logs, places.unsqueeze(axis), axis).squeeze(axis)
        shares = None if weights is None else gather(weights, places)
        if kept is not None:
            shares = where(kept, 1 if shares is None else shares, 0)
    else:
        raise ValueError(
            f"for scores of shape {logs.shape}, with the classes along axis {axis}, targets are "
            f"labels of shape {replaced(logs.shape, axis)} or, without ignore_index, probabilities "
            f"of the scores' shape, but got {labels.shape}"
        )
    if label_smoothing:
        losses = (1 - label_smoothing) * losses - label_smoothing * logs.mean(axis)
    if ignore_index is not None and kept is not None:
        losses = where(kept, losses, 0)
    if shares is None or reduction != "mean":
        return _reduced(losses, reduction)
    wide = working_type(logs.dtype)
    total = shares.cast(wide).sum()
    return (losses.cast(wide).sum() / where(total == 0, 1, total)).cast(logs.dtype)


def cross_entropy_loss(
    logits: TensorLike,
    targets: TensorLike,
    axis: int = -1,
    *,
    weight: TensorLike | None = None,
    ignore_index: int | None = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """The classes lie along `axis`. Targets are labels without that axis, or probabilities.

    A label out of range raises IndexError. The mean is over the labels that are not ignored,
    counted by their class's `weight`.
    """
    return nll_loss(
        as_float(logits).logsoftmax(axis),
        targets,
        axis,
        weight=weight,
        ignore_index=ignore_index,
        reduction=reduction,
        label_smoothing=label_smoothing,
    )


class _Loss(Module):
    """A loss function with its keyword arguments."""

    _function: Callable[..., Tensor]

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.settings = settings

    def forward(self, predictions: TensorLike, targets: TensorLike) -> Tensor:
        return type(self)._function(predictions, targets, **self.settings)


class MSELoss(_Loss):
    _function = mse_loss


class L1Loss(_Loss):
    _function = l1_loss


class HuberLoss(_Loss):
    _function = huber_loss


class BCELoss(_Loss):
    _function = binary_cross_entropy


class BCEWithLogitsLoss(_Loss):
    _function = binary_cross_entropy_with_logits


class NLLLoss(_Loss):
    _function = nll_loss


class CrossEntropyLoss(_Loss):
    _function = cross_entropy_loss
