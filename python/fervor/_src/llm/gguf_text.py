"""Rebuilds a tokenizer from the metadata of a GGUF file."""

from __future__ import annotations

import json
from typing import Any

from fervor._src.llm.text import Text

_UNKNOWN, _CONTROL, _USER_DEFINED = 2, 3, 4
_SPACE = "\u2581"
_BYTES = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": True}


def _words(digits: str) -> list[dict[str, Any]]:
    pattern = (
        rf"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{{L}}\p{{N}}]?\p{{L}}+|{digits}"
        r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    )
    split = {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated"}
    return [split | {"invert": False}, _BYTES | {"use_regex": False}]


_LLAMA3 = ("llama-bpe", "llama3", "llama-v3")
_SPLITTERS: dict[str, list[dict[str, Any]]] = {
    "default": [_BYTES],
    "gpt-2": [_BYTES],
    "smollm": [{"type": "Digits", "individual_digits": True}, _BYTES],
    **dict.fromkeys(("qwen2", "deepseek-r1-qwen"), _words(r"\p{N}")),
    **dict.fromkeys(_LLAMA3, _words(r"\p{N}{1,3}")),
}


def _byte_level(settings: dict[str, Any], ids: dict[str, int]) -> dict[str, Any]:
    if (name := settings.get("pre", "default")) not in _SPLITTERS:
        raise ValueError(f"the pre-tokenizer {name!r} is not among {', '.join(_SPLITTERS)}")
    merges = [merge.split(" ") for merge in settings.get("merges", [])]
    return {
        "normalizer": {"type": "NFC"} if "qwen" in name else None,
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": _SPLITTERS[name]},
        "decoder": _BYTES,
        "model": {"type": "BPE", "vocab": ids, "merges": merges, "ignore_merges": name in _LLAMA3},
    }


def _sentence_piece(settings: dict[str, Any], ids: dict[str, int]) -> dict[str, Any]:
    """It joins first the neighbours that make the token with the best score."""
    scores = settings["scores"]
    merges = [
        (token[:cut], token[cut:])
        for token in sorted(ids, key=lambda token: -scores[ids[token]])
        for cut in range(1, len(token))
        if token[:cut] in ids and token[cut:] in ids
    ]
    encoding: list[Any] = [{"type": "Replace", "pattern": {"String": " "}, "content": _SPACE}]
    decoding: list[Any] = [{"type": "Replace", "pattern": {"String": _SPACE}, "content": " "}]
    decoding += [{"type": "ByteFallback"}, {"type": "Fuse"}]
    if settings.get("add_space_prefix", True):
        encoding.insert(0, {"type": "Prepend", "prepend": _SPACE})
        decoding.append({"type": "Strip", "content": " ", "start": 1, "stop": 0})
    return {
        "normalizer": {"type": "Sequence", "normalizers": encoding},
        "decoder": {"type": "Sequence", "decoders": decoding},
        "model": {"type": "BPE", "vocab": ids, "merges": merges, "byte_fallback": True},
    }


def text_of(metadata: dict[str, Any]) -> Text:
    prefix = "tokenizer.ggml."
    settings = {k.removeprefix(prefix): v for k, v in metadata.items() if k.startswith(prefix)}
    if (kind := settings.get("model")) not in ("gpt2", "llama"):
        raise ValueError(f"the tokenizer {kind!r} is neither gpt2 nor llama")
    tokens = settings["tokens"]
    ids = {token: id for id, token in enumerate(tokens)}
    definition = (_byte_level if kind == "gpt2" else _sentence_piece)(settings, ids)
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    definition["added_tokens"] = [
        {"id": id, "content": tokens[id], "special": type != _USER_DEFINED, **flags}
        for id, type in enumerate(settings.get("token_type", []))
        if type in (_UNKNOWN, _CONTROL, _USER_DEFINED)
    ]
    named = {k.removesuffix("_token_id"): v for k, v in settings.items() if k.endswith("_token_id")}
    adds_start = settings.get("add_bos_token", kind == "llama" or settings.get("pre") in _LLAMA3)
    return Text(
        json.dumps({"version": "1.0", **definition}),
        metadata.get("tokenizer.chat_template"),
        {f"{name}_token": tokens[named[name]] for name in ("bos", "eos") if name in named},
        {named[name] for name in ("eos", "eot", "eom") if name in named},
        start=[named["bos"]] if adds_start and "bos" in named else [],
    )
