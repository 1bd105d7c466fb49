"""Dense layers, activations and norms."""

from __future__ import annotations

from collections.abc import Sequence

from fervor._src.convert import TensorLike, as_tensor
from fervor._src.devices import defaults
from fervor._src.dtypes import DTypeLike, working_type
from fervor._src.ops.creation import ones, zeros
from fervor._src.ops.random import gaussian
from fervor._src.ops.views import flatten
from fervor._src.shapes import as_shape
from fervor._src.tensor import Tensor
from fervor.nn import functional as F
from fervor.nn._module import Module, Parameter


class Linear(Module):
    """`x @ weight + bias`. The weight is `[in_features, out_features]`."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        *,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        self.in_features, self.out_features = in_features, out_features
        self.weight = Parameter(F.xavier_normal((in_features, out_features), dtype=dtype))
        self.bias = Parameter(zeros(out_features, dtype=dtype)) if bias else None

    def forward(self, x: TensorLike) -> Tensor:
        return F.linear(x, self.weight, self.bias)


class Embedding(Module):
    def __init__(
        self, num_embeddings: int, embedding_dim: int, *, dtype: DTypeLike | None = None
    ) -> None:
        super().__init__()
        self.num_embeddings, self.embedding_dim = num_embeddings, embedding_dim
        self.weight = Parameter(gaussian((num_embeddings, embedding_dim), dtype=dtype))

    def forward(self, indices: TensorLike) -> Tensor:
        return F.embedding(indices, self.weight)


class Dropout(Module):
    def __init__(self, p: float = 0.5) -> None:
        super().__init__()
        if not 0 <= p <= 1:
            raise ValueError(f"Dropout: p is a probability, but got {p}")
        self.p = p

    def forward(self, x: TensorLike) -> Tensor:
        return F.dropout(x, self.p, self.training)


class Identity(Module):
    def forward(self, x: TensorLike) -> TensorLike:
        return x


class Flatten(Module):
    """Merges the axes from `start_dim` to `end_dim`, by default all but the batch."""

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        super().__init__()
        self.start_dim, self.end_dim = start_dim, end_dim

    def forward(self, x: TensorLike) -> Tensor:
        return flatten(x, self.start_dim, self.end_dim)


class ReLU(Module):
    def forward(self, x: TensorLike) -> Tensor:
        return F.relu(x)


class Sigmoid(Module):
    def forward(self, x: TensorLike) -> Tensor:
        return F.sigmoid(x)


class Tanh(Module):
    def forward(self, x: TensorLike) -> Tensor:
        return F.tanh(x)


class SiLU(Module):
    def forward(self, x: TensorLike) -> Tensor:
        return F.silu(x)


class Softplus(Module):
    def forward(self, x: TensorLike) -> Tensor:
        return F.softplus(x)


class GELU(Module):
    def __init__(self, approximate: bool | str = False) -> None:
        super().__init__()
        self.approximate = approximate

    def forward(self, x: TensorLike) -> Tensor:
        return F.gelu(x, self.approximate)


class LeakyReLU(Module):
    def __init__(self, negative_slope: float = 0.01) -> None:
        super().__init__()
        self.negative_slope = negative_slope

    def forward(self, x: TensorLike) -> Tensor:
        return F.leaky_relu(x, self.negative_slope)


class ELU(Module):
    def __init__(self, alpha: float = 1.0) -> None:
        super().__init__()
        self.alpha = alpha

    def forward(self, x: TensorLike) -> Tensor:
        return F.elu(x, self.alpha)


class Softmax(Module):
    def __init__(self, axis: int = -1, *, dim: int | None = None) -> None:
        super().__init__()
        self.axis = axis if dim is None else dim

    def forward(self, x: TensorLike) -> Tensor:
        return F.softmax(x, self.axis)


class LogSoftmax(Softmax):
    def forward(self, x: TensorLike) -> Tensor:
        return F.logsoftmax(x, self.axis)


class _TrailingNorm(Module):
    def __init__(
        self,
        normalized_shape: int | Sequence[int],
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        *,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        self.normalized_shape, self.eps = as_shape(normalized_shape), eps
        self.weight = Parameter(ones(normalized_shape, dtype=dtype)) if elementwise_affine else None

    def _axes(self, x: TensorLike) -> tuple[int, ...]:
        shape, wanted = as_tensor(x).shape, self.normalized_shape
        if shape[len(shape) - len(wanted) :] != wanted:
            raise ValueError(f"{type(self).__name__}: the shape {shape} does not end in {wanted}")
        return tuple(range(-len(wanted), 0))


class RMSNorm(_TrailingNorm):
    """Divides by the root mean square over the last axes, which have `normalized_shape`."""

    def forward(self, x: TensorLike) -> Tensor:
        return F.rms_norm(x, self.weight, self.eps, self._axes(x))


class LayerNorm(_TrailingNorm):
    """Normalises over the last axes, which have `normalized_shape`."""

    def __init__(
        self,
        normalized_shape: int | Sequence[int],
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        *,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__(normalized_shape, eps, elementwise_affine, dtype=dtype)
        has_bias = bias and elementwise_affine
        self.bias = Parameter(zeros(normalized_shape, dtype=dtype)) if has_bias else None

    def forward(self, x: TensorLike) -> Tensor:
        return F.layer_norm(x, self.weight, self.bias, self.eps, self._axes(x))


class BatchNorm(Module):
    """Normalises each channel, along `axis`, over all the other axes."""

    running_mean: Tensor | None
    running_var: Tensor | None

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        *,
        axis: int = -1,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        if momentum is None or not 0 <= momentum <= 1:
            raise ValueError(f"BatchNorm: momentum lies between 0 and 1, but got {momentum}")
        self.num_features, self.eps, self.momentum, self.axis = num_features, eps, momentum, axis
        self.weight = Parameter(ones(num_features, dtype=dtype)) if affine else None
        self.bias = Parameter(zeros(num_features, dtype=dtype)) if affine else None
        wide = working_type(defaults(dtype)[0])
        for name, fill in (("running_mean", zeros), ("running_var", ones)):
            start = fill(num_features, dtype=wide) if track_running_stats else None
            self.register_buffer(name, start)

    def forward(self, x: TensorLike) -> Tensor:
        tensors = self.running_mean, self.running_var, self.weight, self.bias
        return F.batch_norm(x, *tensors, self.training, self.momentum, self.eps, self.axis)


class GroupNorm(Module):
    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        eps: float = 1e-5,
        affine: bool = True,
        *,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        if num_groups < 1 or num_channels % num_groups:
            raise ValueError(f"GroupNorm: {num_channels} channels do not make {num_groups} groups")
        self.num_groups, self.num_channels, self.eps = num_groups, num_channels, eps
        self.weight = Parameter(ones(num_channels, dtype=dtype)) if affine else None
        self.bias = Parameter(zeros(num_channels, dtype=dtype)) if affine else None

    def forward(self, x: TensorLike) -> Tensor:
        return F.group_norm(x, self.num_groups, self.weight, self.bias, self.eps)
