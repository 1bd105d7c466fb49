"""Attention and the blocks of a transformer, over `[..., tokens, d_model]`."""

from __future__ import annotations

from fervor._src.convert import TensorLike
from fervor._src.dtypes import DTypeLike
from fervor._src.tensor import Tensor
from fervor.nn import functional as F
from fervor.nn._layers import Dropout, LayerNorm, Linear
from fervor.nn._module import Module


class MultiHeadAttention(Module):
    def __init__(
        self,
        d_model: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        *,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        if num_heads < 1 or d_model % num_heads:
            raise ValueError(f"a width of {d_model} does not divide among {num_heads} heads")
        self.d_model, self.num_heads, self.dropout = d_model, num_heads, dropout
        self.q_proj, self.k_proj, self.v_proj, self.out_proj = (
            Linear(d_model, d_model, bias, dtype=dtype) for _ in range(4)
        )

    def _heads(self, x: Tensor) -> Tensor:
        width = self.d_model // self.num_heads
        return x.reshape(*x.shape[:-1], self.num_heads, width).swap_axes(-2, -3)

    def forward(
        self,
        query: TensorLike,
        key: TensorLike | None = None,
        value: TensorLike | None = None,
        attn_mask: TensorLike | None = None,
        is_causal: bool = False,
    ) -> Tensor:
        """The key is by default the query, and the value the key.

        The mask broadcasts to `[..., heads, queries, keys]`. It is added to the scores or, if it is
        of bools, is true where a query may look.
        """
        key = query if key is None else key
        value = key if value is None else value
        q, k, v = map(self._heads, (self.q_proj(query), self.k_proj(key), self.v_proj(value)))
        mixed = F.scaled_dot_product_attention(
            q, k, v, attn_mask, self.dropout, is_causal, self.training
        ).swap_axes(-2, -3)
        result: Tensor = self.out_proj(mixed.reshape(*mixed.shape[:-2], self.d_model))
        return result


class _Block(Module):
    def __init__(
        self,
        d_model: int,
        num_heads: int,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        *,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        self.self_attn = MultiHeadAttention(d_model, num_heads, dropout, dtype=dtype)
        self.linear1 = Linear(d_model, dim_feedforward, dtype=dtype)
        self.linear2 = Linear(dim_feedforward, d_model, dtype=dtype)
        self.norm1, self.norm2 = LayerNorm(d_model, dtype=dtype), LayerNorm(d_model, dtype=dtype)
        self.dropout = Dropout(dropout)

    def _attend(self, x: TensorLike, mask: TensorLike | None, is_causal: bool) -> Tensor:
        mixed = self.self_attn(self.norm1(x), attn_mask=mask, is_causal=is_causal)
        result: Tensor = self.dropout(mixed) + x
        return result

    def _feed_forward(self, x: Tensor, norm: LayerNorm) -> Tensor:
        result: Tensor = x + self.dropout(self.linear2(F.gelu(self.linear1(norm(x)))))
        return result


class TransformerEncoderLayer(_Block):
    """Self-attention and then a GELU network. Each follows a norm, and is added to its input."""

    def forward(
        self, src: TensorLike, src_mask: TensorLike | None = None, is_causal: bool = False
    ) -> Tensor:
        return self._feed_forward(self._attend(src, src_mask, is_causal), self.norm2)


class TransformerDecoderLayer(_Block):
    """Like the encoder's, with attention to `memory` between the two."""

    def __init__(
        self,
        d_model: int,
        num_heads: int,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        *,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__(d_model, num_heads, dim_feedforward, dropout, dtype=dtype)
        self.cross_attn = MultiHeadAttention(d_model, num_heads, dropout, dtype=dtype)
        self.norm3 = LayerNorm(d_model, dtype=dtype)

    def forward(
        self,
        tgt: TensorLike,
        memory: TensorLike,
        tgt_mask: TensorLike | None = None,
        memory_mask: TensorLike | None = None,
        is_causal: bool = False,
    ) -> Tensor:
        x = self._attend(tgt, tgt_mask, is_causal)
        x = x + self.dropout(self.cross_attn(self.norm2(x), memory, attn_mask=memory_mask))
        return self._feed_forward(x, self.norm3)
