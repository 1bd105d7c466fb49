"""GGUF files, presented with the names and the order of rows that `transformers` has."""

from __future__ import annotations

import functools
import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from fervor._src.llm.checkpoint import Checkpoint
from fervor._src.llm.gguf_header import Entry, read_header
from fervor._src.llm.gguf_text import text_of
from fervor._src.llm.packages import require
from fervor._src.llm.packing import FLOATS, Format, Stored

_LLAMA_NAMES = {
    "blk": "layers",
    "token_embd": "embed_tokens",
    "output_norm": "norm",
    "output": "lm_head",
    "attn_norm": "input_layernorm",
    "attn_output": "self_attn.o_proj",
    "ffn_norm": "post_attention_layernorm",
    **{f"attn_{x}": f"self_attn.{x}_proj" for x in "qkv"},
    **{f"attn_{x}_norm": f"self_attn.{x}_norm" for x in "qk"},
    **{f"ffn_{x}": f"mlp.{x}_proj" for x in ("gate", "up", "down")},
}
_LLAMA_SETTINGS = {
    "embedding_length": "hidden_size",
    "feed_forward_length": "intermediate_size",
    "block_count": "num_hidden_layers",
    "context_length": "max_position_embeddings",
    "attention.head_count": "num_attention_heads",
    "attention.head_count_kv": "num_key_value_heads",
    "attention.key_length": "head_dim",
    "attention.layer_norm_rms_epsilon": "rms_norm_eps",
    "attention.sliding_window": "sliding_window",
    "rope.freq_base": "rope_theta",
}
_GPT2_NAMES = {
    "blk": "h",
    "token_embd": "wte",
    "position_embd": "wpe",
    "output_norm": "ln_f",
    "output": "lm_head",
    "attn_norm": "ln_1",
    "attn_qkv": "attn.c_attn",
    "attn_output": "attn.c_proj",
    "ffn_norm": "ln_2",
    "ffn_up": "mlp.c_fc",
    "ffn_down": "mlp.c_proj",
}
_GPT2_SETTINGS = {
    "embedding_length": "n_embd",
    "feed_forward_length": "n_inner",
    "block_count": "n_layer",
    "context_length": "n_positions",
    "attention.head_count": "n_head",
    "attention.layer_norm_epsilon": "layer_norm_epsilon",
}
_ARCHITECTURES = {
    "gpt2": (_GPT2_NAMES, _GPT2_SETTINGS),
    **dict.fromkeys(("llama", "qwen2", "qwen3"), (_LLAMA_NAMES, _LLAMA_SETTINGS)),
}
_ROWS_AT_A_TIME = 256


def _mapped(path: Path, name: str, entry: Entry, interleaved_heads: int | None) -> Stored:
    gguf = require("gguf")
    if entry.type not in gguf.GGML_QUANT_SIZES:
        raise ValueError(f"the tensor {name} has the unknown type {entry.type}")
    kind = gguf.GGMLQuantizationType(entry.type)
    shape = gguf.quant_shape_to_byte_shape(entry.shape, kind)
    if entry.offset + math.prod(shape) > path.stat().st_size:
        raise ValueError(f"the file is damaged: it ends within the tensor {name}")
    data = np.asarray(np.memmap(path, np.uint8, "r", entry.offset, shape))
    if (format := Format.__members__.get(kind.name)) is None:
        # There is no kernel for it, and Q8_0 is finer than any other format of blocks.
        format = Format.Q8_0
        parts = np.array_split(data, -(-len(data) // _ROWS_AT_A_TIME) if data.ndim > 1 else 1)
        try:
            floats = (gguf.dequantize(part, kind) for part in parts)
            data = np.concatenate([gguf.quants.Q8_0.quantize(part) for part in floats])
        except NotImplementedError:
            raise ValueError(f"the tensor {name} is of the unsupported type {kind.name}") from None
    stored = Stored(format, entry.shape, data.view(FLOATS.get(format, np.uint8)))
    if interleaved_heads:
        order = np.arange(len(data)).reshape(interleaved_heads, -1, 2).swapaxes(1, 2)
        return stored.rows(order.reshape(-1))
    return stored


def _config(kind: str, metadata: dict[str, Any], keys: dict[str, str]) -> dict[str, Any]:
    own = {k.removeprefix(f"{kind}."): v for k, v in metadata.items() if k.startswith(f"{kind}.")}
    if own.get("expert_count"):
        raise ValueError("a mixture of experts is not supported")
    config = {keys[key]: value for key, value in own.items() if key in keys}
    if own.get("rope.scaling.type", "none") != "none":
        config["rope_scaling"] = {
            "rope_type": own["rope.scaling.type"],
            "factor": own.get("rope.scaling.factor"),
            "original_max_position_embeddings": own.get("rope.scaling.original_context_length"),
        }
    if rotated := own.get("rope.dimension_count"):
        width = config.get("head_dim") or own["embedding_length"] // own["attention.head_count"]
        config["partial_rotary_factor"] = rotated / width
    return config | {"model_type": kind, "tie_word_embeddings": True}


def read_gguf(path: Path) -> Checkpoint:
    metadata, entries = read_header(path)
    if (kind := metadata.get("general.architecture")) not in _ARCHITECTURES:
        raise ValueError(f"the GGUF architecture {kind!r} is not among {', '.join(_ARCHITECTURES)}")
    if metadata.get("split.count", 1) > 1:
        raise ValueError("a model in several GGUF files is not supported")
    names, keys = _ARCHITECTURES[kind]
    config = _config(kind, metadata, keys)
    config["vocab_size"] = entries["token_embd.weight"].shape[0]
    queries = config.get("num_attention_heads")
    heads = {"q": queries, "k": config.get("num_key_value_heads", queries)}
    tensors = {}
    for name, entry in entries.items():
        rotated = re.search(r"\.attn_([qk])\.", name) if kind == "llama" else None
        read = functools.partial(_mapped, path, name, entry, heads[rotated[1]] if rotated else None)
        tensors[".".join(names.get(word, word) for word in name.split("."))] = read
    return Checkpoint(config, tensors, text_of(metadata), has_rows_first=True)
