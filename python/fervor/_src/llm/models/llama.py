"""The Llama family."""

from __future__ import annotations

from fervor._src.llm.checkpoint import Checkpoint
from fervor._src.llm.layers import Batch, Heads
from fervor._src.llm.models.model import Function, Layer, Model, activation
from fervor._src.llm.models.rotary import Rotary
from fervor._src.llm.packing import Array
from fervor._src.tensor import Tensor


class Llama(Model):
    def __init__(self, source: Checkpoint) -> None:
        source.drop_prefix("model.")
        self.vocabulary, self.width = source.size("vocab_size"), source.size("hidden_size")
        self.context = source.size("max_position_embeddings", 2048)
        self.eps = source.number("rms_norm_eps", 1e-6)
        queries = source.size("num_attention_heads")
        keys = source.size("num_key_value_heads", queries)
        if queries % keys:
            raise ValueError(f"{queries} heads cannot share {keys} heads of keys equally")
        self.heads = Heads(queries, keys, source.size("head_dim", self.width // queries))
        self.rotary = Rotary(source, self.heads.width, self.context)
        if self.has_window(source):
            # Within the window, attention is the ordinary kind.
            self.context = min(self.context, source.size("sliding_window", self.context))
        self.embedding = source.matrix("embed_tokens", self.vocabulary, self.width)
        count = source.size("num_hidden_layers")
        self.layers = [self.layer(source, f"layers.{i}") for i in range(count)]
        self.norm = source.rms_norm("norm", self.width, self.eps)
        self.head = source.head("lm_head", self.embedding, tied=False)

    def has_window(self, source: Checkpoint) -> bool:
        return True

    def projection(self, source: Checkpoint, name: str) -> Function:
        """Gives the queries, keys and values."""
        queries, keys, width = self.heads
        counts = {"q": queries, "k": keys, "v": keys}
        return source.linear(self.width, {f"{name}.{x}_proj": n * width for x, n in counts.items()})

    def layer(self, source: Checkpoint, name: str) -> Layer:
        width, heads, inner = self.width, self.heads, source.size("intermediate_size")
        first_norm = source.rms_norm(f"{name}.input_layernorm", width, self.eps)
        project = self.projection(source, f"{name}.self_attn")
        merge = source.linear(heads.queries * heads.width, {f"{name}.self_attn.o_proj": width})
        second_norm = source.rms_norm(f"{name}.post_attention_layernorm", width, self.eps)
        up = source.linear(width, {f"{name}.mlp.gate_proj": inner, f"{name}.mlp.up_proj": inner})
        down = source.linear(inner, {f"{name}.mlp.down_proj": width})
        activate = activation(source, "hidden_act", "silu")

        def run(x: Tensor, batch: Batch, cache: Tensor) -> Tensor:
            x = x + merge(batch.attend(project(first_norm(x)), cache, heads))
            both = up(second_norm(x))
            return x + down(activate(both[:, :inner]) * both[:, inner:])

        return run

    def embed(self, batch: Batch) -> Tensor:
        return self.embedding.rows(batch.ids)

    def finish(self, x: Tensor) -> Tensor:
        return self.head(self.norm(x))

    def turns(self, positions: Array) -> Array:
        return self.rotary.turns(positions)
