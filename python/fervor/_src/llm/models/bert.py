"""BERT, as an encoder of single texts."""

from __future__ import annotations

import fervor as fv
from fervor._src.llm.checkpoint import Checkpoint
from fervor._src.llm.layers import Batch
from fervor._src.llm.models.model import Layer, Model, activation, equal_heads
from fervor._src.tensor import Tensor


def _modern(name: str) -> str:
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")


class Bert(Model):
    is_causal = False

    def __init__(self, source: Checkpoint) -> None:
        source.drop_prefix("bert.")
        source.tensors = {_modern(name): read for name, read in source.tensors.items()}
        source.expect(position_embedding_type="absolute", is_decoder=False)
        self.vocabulary, self.width = source.size("vocab_size"), source.size("hidden_size")
        self.context = source.size("max_position_embeddings", 512)
        self.eps = source.number("layer_norm_eps", 1e-12)
        self.heads = equal_heads(self.width, source.size("num_attention_heads"))
        self.embedding = source.matrix("embeddings.word_embeddings", self.vocabulary, self.width)
        self.positions = source.matrix(
            "embeddings.position_embeddings", self.context, self.width, convert=False
        )
        segments = source.read(
            "embeddings.token_type_embeddings.weight", source.size("type_vocab_size", 2), self.width
        )
        self.segment = fv.from_dlpack(segments.floats()[0])
        self.norm = source.norm("embeddings.LayerNorm", self.width, self.eps)
        count = source.size("num_hidden_layers")
        self.layers = [self.layer(source, f"encoder.layer.{i}") for i in range(count)]

    def layer(self, source: Checkpoint, name: str) -> Layer:
        width, inner = self.width, source.size("intermediate_size")
        parts = {f"{name}.attention.self.{part}": width for part in ("query", "key", "value")}
        project = source.linear(width, parts)
        merge = source.linear(width, {f"{name}.attention.output.dense": width})
        first_norm = source.norm(f"{name}.attention.output.LayerNorm", width, self.eps)
        up = source.linear(width, {f"{name}.intermediate.dense": inner})
        down = source.linear(inner, {f"{name}.output.dense": width})
        second_norm = source.norm(f"{name}.output.LayerNorm", width, self.eps)
        activate = activation(source, "hidden_act", "gelu")

        def run(x: Tensor, batch: Batch, cache: Tensor) -> Tensor:
            x = first_norm(x + merge(batch.attend(project(x), cache, self.heads)))
            return second_norm(x + down(activate(up(x))))

        return run

    def embed(self, batch: Batch) -> Tensor:
        words = self.embedding.rows(batch.ids) + self.segment
        return self.norm(words + self.positions.rows(batch.places[:, 0]))

    def finish(self, x: Tensor) -> Tensor:
        return x
