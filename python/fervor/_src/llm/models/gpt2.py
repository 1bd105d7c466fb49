"""GPT-2."""

from __future__ import annotations

from fervor._src.llm.checkpoint import Checkpoint
from fervor._src.llm.layers import Batch
from fervor._src.llm.models.model import Layer, Model, activation, equal_heads
from fervor._src.tensor import Tensor


class GPT2(Model):
    def __init__(self, source: Checkpoint) -> None:
        source.drop_prefix("transformer.")
        source.expect(scale_attn_weights=True, scale_attn_by_inverse_layer_idx=False)
        self.vocabulary, self.width = source.size("vocab_size"), source.size("n_embd")
        self.context = source.size("n_positions", 1024)
        self.eps = source.number("layer_norm_epsilon", 1e-5)
        self.heads = equal_heads(self.width, source.size("n_head"))
        self.embedding = source.matrix("wte", self.vocabulary, self.width)
        self.positions = source.matrix("wpe", self.context, self.width, convert=False)
        self.layers = [self.layer(source, f"h.{i}") for i in range(source.size("n_layer"))]
        self.norm = source.norm("ln_f", self.width, self.eps)
        self.head = source.head("lm_head", self.embedding, tied=True)

    def layer(self, source: Checkpoint, name: str) -> Layer:
        width, inner = self.width, source.size("n_inner", 4 * self.width)
        first_norm = source.norm(f"{name}.ln_1", width, self.eps)
        project = source.linear(width, {f"{name}.attn.c_attn": 3 * width}, flip=True)
        merge = source.linear(width, {f"{name}.attn.c_proj": width}, flip=True)
        second_norm = source.norm(f"{name}.ln_2", width, self.eps)
        up = source.linear(width, {f"{name}.mlp.c_fc": inner}, flip=True)
        down = source.linear(inner, {f"{name}.mlp.c_proj": width}, flip=True)
        activate = activation(source, "activation_function", "gelu_new")

        def run(x: Tensor, batch: Batch, cache: Tensor) -> Tensor:
            x = x + merge(batch.attend(project(first_norm(x)), cache, self.heads))
            return x + down(activate(up(second_norm(x))))

        return run

    def embed(self, batch: Batch) -> Tensor:
        return self.embedding.rows(batch.ids) + self.positions.rows(batch.places[:, 0])

    def finish(self, x: Tensor) -> Tensor:
        return self.head(self.norm(x))
