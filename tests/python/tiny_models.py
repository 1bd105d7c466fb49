"""Writes tiny language models with seeded weights, in the layout of the Hugging Face Hub.

Their tokenizer has a token for each byte, with the byte's value as its id, and three special ones.
"""

import functools
import json
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

SPECIAL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
VOCABULARY, END = 259, 258
TEMPLATE = (
    "{% for m in messages %}"
    "{% if m.role not in ['system', 'user', 'assistant'] %}"
    "{{ raise_exception('unknown role ' + m.role) }}{% endif %}"
    "<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def byte_tokens():
    shown = [*range(33, 127), *range(161, 173), *range(174, 256)]
    hidden = [byte for byte in range(256) if byte not in shown]
    return [chr(byte if byte in shown else 256 + hidden.index(byte)) for byte in range(256)]


def _write(folder, config, shapes, template=None):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    random, tensors = np.random.RandomState(0), {}
    for name, shape in shapes.items():
        values = random.standard_normal(shape)
        if len(shape) == 2:
            values *= 1.5 / np.sqrt(shape[1])
        else:
            values = 0.2 * values + name.endswith("weight")
        tensors[name] = values.astype(np.float32)
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    vocabulary = {token: id for id, token in enumerate(byte_tokens() + SPECIAL)}
    added = [{"id": vocabulary[t], "content": t, "special": True, **flags} for t in SPECIAL]
    files = {
        "config": {"vocab_size": VOCABULARY, "bos_token_id": None, "eos_token_id": END, **config},
        "tokenizer_config": {"eos_token": SPECIAL[2], "chat_template": template},
        "tokenizer": {
            "version": "1.0",
            "added_tokens": added,
            "pre_tokenizer": level | {"use_regex": True},
            "decoder": level | {"use_regex": True},
            "model": {"type": "BPE", "vocab": vocabulary, "merges": []},
        },
    }
    for name, content in files.items():
        (folder / f"{name}.json").write_text(json.dumps(content))
    return folder


def write_llama(folder, **settings):
    """`settings` replace those of config.json. With `model_type`, it writes a Qwen2 or a Qwen3."""
    config = {
        "model_type": "llama",
        "hidden_size": 64,
        "intermediate_size": 96,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "head_dim": 16,
        "max_position_embeddings": 512,
        "rms_norm_eps": 1e-5,
        "rope_theta": 10000.0,
        "tie_word_embeddings": False,
        **settings,
    }
    width, inner, head = config["hidden_size"], config["intermediate_size"], config["head_dim"]
    queries, keys = config["num_attention_heads"] * head, config["num_key_value_heads"] * head
    layer = {
        "input_layernorm.weight": (width,),
        "self_attn.q_proj.weight": (queries, width),
        "self_attn.k_proj.weight": (keys, width),
        "self_attn.v_proj.weight": (keys, width),
        "self_attn.o_proj.weight": (width, queries),
        "post_attention_layernorm.weight": (width,),
        "mlp.gate_proj.weight": (inner, width),
        "mlp.up_proj.weight": (inner, width),
        "mlp.down_proj.weight": (width, inner),
    }
    if config["model_type"] == "qwen2":
        layer |= {f"self_attn.{x}_proj.bias": (queries if x == "q" else keys,) for x in "qkv"}
    if config["model_type"] == "qwen3":
        layer |= {f"self_attn.{x}_norm.weight": (head,) for x in "qk"}
    shapes = {"model.embed_tokens.weight": (VOCABULARY, width), "model.norm.weight": (width,)}
    for i in range(config["num_hidden_layers"]):
        shapes |= {f"model.layers.{i}.{name}": shape for name, shape in layer.items()}
    if not config["tie_word_embeddings"]:
        shapes["lm_head.weight"] = (VOCABULARY, width)
    return _write(folder, config, shapes, TEMPLATE)


def _with_biases(prefix, weights, axis):
    shapes = {f"{prefix}{name}.weight": shape for name, shape in weights.items()}
    return shapes | {f"{prefix}{name}.bias": (shape[axis],) for name, shape in weights.items()}


def write_gpt2(folder):
    config = {"model_type": "gpt2", "n_embd": 40, "n_head": 5, "n_layer": 2, "n_positions": 128}
    layer = {"ln_1": (40,), "attn.c_attn": (40, 120), "attn.c_proj": (40, 40)}
    layer |= {"ln_2": (40,), "mlp.c_fc": (40, 160), "mlp.c_proj": (160, 40)}
    shapes = {"wte.weight": (VOCABULARY, 40), "wpe.weight": (128, 40)}
    shapes |= _with_biases("", {"ln_f": (40,)}, 0)
    for i in range(2):
        shapes |= _with_biases(f"h.{i}.", layer, -1)
    return _write(folder, config, shapes)


def write_bert(folder):
    """Its vectors have 32 elements, and are pooled by the mean and normalised."""
    config = {"model_type": "bert", "hidden_size": 32, "intermediate_size": 64}
    config |= {"num_attention_heads": 4, "num_hidden_layers": 2, "max_position_embeddings": 128}
    layer = {f"attention.self.{name}": (32, 32) for name in ("query", "key", "value")}
    layer |= {"attention.output.dense": (32, 32), "attention.output.LayerNorm": (32,)}
    layer |= {"intermediate.dense": (64, 32), "output.dense": (32, 64), "output.LayerNorm": (32,)}
    rows = {"word": VOCABULARY, "position": 128, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (n, 32) for name, n in rows.items()}
    shapes |= _with_biases("embeddings.", {"LayerNorm": (32,)}, 0)
    for i in range(2):
        shapes |= _with_biases(f"encoder.layer.{i}.", layer, 0)
    folder = _write(folder, config, shapes)
    paths = {"Transformer": "", "Pooling": "1_Pooling", "Normalize": "2_Normalize"}
    modules = [{"type": f"sentence_transformers.models.{k}", "path": v} for k, v in paths.items()]
    (folder / "modules.json").write_text(json.dumps(modules))
    (folder / "1_Pooling").mkdir(exist_ok=True)
    (folder / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode_mean_tokens": True}))
    return folder


def _scaled(**scaling):
    return functools.partial(write_llama, rope_scaling={"factor": 4.0, **scaling})


PROMPT = list(b"The quick brown fox jumps over the lazy dog, twice.")
_TRAINED = {"original_max_position_embeddings": 128}
# tiny_models.json has the first 8 results for the last token of PROMPT, from transformers 5.27.
VARIANTS = {
    "llama": write_llama,
    "tied": functools.partial(write_llama, tie_word_embeddings=True, head_dim=24),
    "linear": _scaled(rope_type="linear"),
    "llama3": _scaled(rope_type="llama3", low_freq_factor=1.0, high_freq_factor=4.0, **_TRAINED),
    "yarn": _scaled(rope_type="yarn", **_TRAINED),
    "mistral": functools.partial(write_llama, model_type="mistral", sliding_window=64),
    "qwen2": functools.partial(write_llama, model_type="qwen2"),
    "qwen3": functools.partial(write_llama, model_type="qwen3"),
    "gpt2": write_gpt2,
    "bert": write_bert,
}


def as_gguf(folder, path, formats="F32", pre="gpt-2"):
    """Converts a decoder's folder. `formats` may be a function of each matrix's name."""
    import gguf

    config = json.loads((folder / "config.json").read_text())
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    kind, layers = config["model_type"], config.get("num_hidden_layers") or config["n_layer"]
    writer = gguf.GGUFWriter(path, kind)
    writer.add_block_count(layers)
    for keys, add in [
        (["hidden_size", "n_embd"], writer.add_embedding_length),
        (["intermediate_size"], writer.add_feed_forward_length),
        (["max_position_embeddings", "n_positions"], writer.add_context_length),
        (["num_attention_heads", "n_head"], writer.add_head_count),
        (["num_key_value_heads"], writer.add_head_count_kv),
        (["head_dim"], writer.add_key_length),
        (["rms_norm_eps"], writer.add_layer_norm_rms_eps),
        (["rope_theta"], writer.add_rope_freq_base),
    ]:
        for key in config.keys() & keys:
            add(config[key])
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre)
    writer.add_token_list(tokens)
    writer.add_token_types([3 if token in special else 1 for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_eos_token_id(config["eos_token_id"])
    if template := json.loads((folder / "tokenizer_config.json").read_text())["chat_template"]:
        writer.add_chat_template(template)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH[kind.upper()], layers)
    for name, values in load_file(folder / "model.safetensors").items():
        values = values.astype(np.float32)
        if kind == "gpt2" and ".c_" in name:
            values = values.T.copy()
        if kind == "llama" and ("q_proj" in name or "k_proj" in name):
            heads = config["num_attention_heads" if "q_proj" in name else "num_key_value_heads"]
            values = values.reshape(heads, 2, -1, values.shape[1]).swapaxes(1, 2)
            values = values.reshape(-1, values.shape[-1])
        name = names.get_name(name, try_suffixes=(".weight", ".bias"))
        format = "F32" if values.ndim == 1 else formats(name) if callable(formats) else formats
        format = gguf.GGMLQuantizationType[format]
        writer.add_tensor(name, gguf.quantize(values, format), raw_dtype=format)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
