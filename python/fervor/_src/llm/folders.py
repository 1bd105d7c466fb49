"""Checkpoints in the layout of the Hugging Face Hub."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from fervor._src.llm.checkpoint import Checkpoint
from fervor._src.llm.packages import require
from fervor._src.llm.packing import FLOATS, Format, Stored
from fervor._src.llm.text import Text

_POOLINGS = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max"}


def _json(path: Path, kind: type = dict, *, optional: bool = True) -> Any:
    if optional and not path.exists():
        return kind()
    try:
        value = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path.name} is damaged: {error}") from None
    if not isinstance(value, kind):
        raise ValueError(f"{path.name} is damaged: it holds a {type(value).__name__}")
    return value


def _mapped(path: Path, start: int, name: str, entry: dict[str, Any]) -> Stored:
    """Each tensor has a mapping of its own, which ends when it has been packed."""
    format, shape = Format.__members__.get(entry["dtype"]), tuple(entry["shape"])
    if format is None:
        raise ValueError(f"the tensor {name} is of {entry['dtype']}, not of F32, F16 or BF16")
    data = np.memmap(path, FLOATS[format], "r", start + entry["data_offsets"][0], shape)
    return Stored(format, shape, np.asarray(data))


def _tensors(path: Path) -> dict[str, Callable[[], Stored]]:
    safetensors = require("safetensors")
    try:
        # It checks the file, but cannot give bfloat16 to NumPy.
        with safetensors.safe_open(path, "numpy") as checked:
            names = checked.keys()
    except safetensors.SafetensorError as error:
        raise ValueError(f"{path.name} is damaged: {error}") from None
    with path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(length))
    return {n: functools.partial(_mapped, path, 8 + length, n, header[n]) for n in names}


def _weight_files(folder: Path) -> list[Path]:
    if (whole := folder / "model.safetensors").exists():
        return [whole]
    shards = _json(folder / "model.safetensors.index.json").get("weight_map")
    if not shards:
        raise FileNotFoundError(f"{folder} has no model.safetensors; pickled weights are not read")
    return [folder / Path(name).name for name in sorted(set(shards.values()))]


def _text(folder: Path, config: dict[str, Any]) -> Text:
    settings = _json(folder / "special_tokens_map.json") | _json(folder / "tokenizer_config.json")
    template = settings.get("chat_template")
    if (file := folder / "chat_template.jinja").exists():
        template = file.read_text("utf-8")
    elif isinstance(template, list):
        template = {each["name"]: each["template"] for each in template}.get("default")
    tokens = {k: v.get("content") if isinstance(v, dict) else v for k, v in settings.items()}
    special = {k: v for k, v in tokens.items() if k.endswith("_token") and isinstance(v, str)}
    ends: list[Any] = []
    for source in config, _json(folder / "generation_config.json"):
        ids = source.get("eos_token_id")
        ends += ids if isinstance(ids, list) else [ids]
    definition = (folder / "tokenizer.json").read_text("utf-8", "replace")
    return Text(definition, template, special, {end for end in ends if end is not None})


def _sentence(folder: Path) -> dict[str, Any]:
    """What `sentence-transformers` does after the model."""
    found = {"context": _json(folder / "sentence_bert_config.json").get("max_seq_length")}
    for module in _json(folder / "modules.json", list):
        kind = module["type"].rpartition(".")[2]
        if kind == "Normalize":
            found["normalize"] = True
        elif kind == "Pooling":
            settings = _json(folder / Path(module["path"]).name / "config.json", optional=False)
            modes = [k[13:] for k, on in settings.items() if k.startswith("pooling_mode_") and on]
            mode = settings.get("pooling_mode", "+".join(modes))
            found["pooling"] = _POOLINGS.get(mode, mode)
        elif kind != "Transformer":
            raise ValueError(f"modules.json has a {kind} module, which is not supported")
    return found


def read_folder(folder: Path) -> Checkpoint:
    config = _json(folder / "config.json", optional=False)
    tensors = {k: v for path in _weight_files(folder) for k, v in _tensors(path).items()}
    return Checkpoint(config, tensors, _text(folder, config), _sentence(folder))
