"""`load`: finds a checkpoint, and builds its model."""

from __future__ import annotations

import math
import os
import re
from pathlib import Path

import fervor as fv
from fervor._src.llm.checkpoint import Checkpoint
from fervor._src.llm.embedder import Embedder
from fervor._src.llm.engine import Engine
from fervor._src.llm.folders import read_folder
from fervor._src.llm.gguf_files import read_gguf
from fervor._src.llm.layers import PAGE
from fervor._src.llm.models import ARCHITECTURES
from fervor._src.llm.models.model import Model
from fervor._src.llm.packages import require
from fervor._src.llm.packing import Format
from fervor._src.llm.pages import Pages
from fervor._src.llm.runner import Runner
from fervor._src.llm.sampling import is_integer

_QUANTIZATIONS = {"q8_0": Format.Q8_0, "q4_0": Format.Q4_0}
_DTYPES = {"float32": Format.F32, "float16": Format.F16, "bfloat16": Format.BF16}
_DTYPES |= {format.name.lower(): format for format in _DTYPES.values()}
_HUB_NAME = re.compile(r"(?P<name>\w[\w.-]*(/\w[\w.-]*)?)(/(?P<file>.+\.gguf))?")
_HUB_FILES = ["*config.json", "tokenizer.json", "special_tokens_map.json", "modules.json"]
_HUB_FILES += ["chat_template.jinja", "model*.safetensors", "model.safetensors.index.json"]
_CACHE_BYTES = 1 << 30
_IDLE_BYTES = 64 << 20
_LEAST_CONTEXT = 4096
"""The default cache holds this many tokens, however large the model."""


def _locate(model: str | os.PathLike[str]) -> Path:
    if (path := Path(model).expanduser()).exists():
        return path
    match = _HUB_NAME.fullmatch(model) if isinstance(model, str) else None
    if match is None or match["name"].endswith(".gguf"):
        raise FileNotFoundError(f"there is no file or folder {path}")
    hub = require("huggingface_hub")
    try:
        if match["file"]:
            return Path(hub.hf_hub_download(match["name"], match["file"]))
        return Path(hub.snapshot_download(match["name"], allow_patterns=_HUB_FILES))
    except Exception as error:
        raise OSError(f"{model} is no folder, and Hugging Face did not give it: {error}") from error


def _format(quantize: str | None, dtype: str | None) -> Format | None:
    if quantize is not None and dtype is not None:
        raise ValueError("quantize and dtype both set the weights' format, so give only one")
    for name, value, known in ("quantize", quantize, _QUANTIZATIONS), ("dtype", dtype, _DTYPES):
        if value is not None:
            if (format := known.get(str(value).lower())) is None:
                raise ValueError(f"{name} must be one of {', '.join(known)}, not {value!r}")
            return format
    return None


def _build(checkpoint: Checkpoint) -> Model:
    kind = checkpoint.config.get("model_type")
    if kind not in ARCHITECTURES:
        raise ValueError(f"the architecture {kind!r} is not among {', '.join(ARCHITECTURES)}")
    checkpoint.expect(quantization_config=None)
    progress = require("tqdm").tqdm(
        desc="Loading", total=len(checkpoint.tensors), unit="tensor", leave=False, disable=None
    )
    with progress, fv.default_device(fv.CPU()):
        checkpoint.on_read = progress.update
        return ARCHITECTURES[kind](checkpoint)


def _cache(
    model: Model, context: int | None, max_batch: int, size: int | None
) -> tuple[Pages, int]:
    """The pages, and the context that they allow."""
    page_bytes = 4 * len(model.layers) * math.prod(model.heads.page_shape())
    if size is None:
        count = max(_CACHE_BYTES // page_bytes, -(-(context or _LEAST_CONTEXT) // PAGE))
    elif (count := size // page_bytes) < (needed := -(-(context or 1) // PAGE)):
        raise ValueError(f"cache_bytes is {size}, but the context needs {needed * page_bytes}")
    context = context or min(model.context, count * PAGE)
    count = min(count, max_batch * (-(-context // PAGE) + 1))
    return Pages(count, _IDLE_BYTES // page_bytes), context


def load(
    model: str | os.PathLike[str],
    *,
    quantize: str | None = None,
    dtype: str | None = None,
    context: int | None = None,
    max_batch: int = 32,
    max_queue: int = 256,
    cache_bytes: int | None = None,
) -> Engine | Embedder:
    """Loads a folder, a GGUF file, or a model of the Hugging Face Hub by name.

    Weights keep their format, unless `quantize` ("q8_0", "q4_0") or `dtype` ("float32", "float16",
    "bfloat16") converts them. Up to `max_batch` requests run at once, and `max_queue` more wait.
    """
    format = _format(quantize, dtype)
    for name, value, least in (
        ("context", 2 if context is None else context, 2),
        ("max_batch", max_batch, 1),
        ("max_queue", max_queue, 0),
        ("cache_bytes", 1 if cache_bytes is None else cache_bytes, 1),
    ):
        if not is_integer(value, least):
            raise ValueError(f"{name} must be an integer from {least} up, not {value!r}")
    path = _locate(model)
    try:
        checkpoint = read_folder(path) if path.is_dir() else read_gguf(path)
        checkpoint.format = format
        network = _build(checkpoint)
    except ValueError as error:
        raise ValueError(f"cannot load {model}: {error}") from error
    except (TypeError, LookupError, AttributeError, ArithmeticError) as error:
        raise ValueError(f"cannot load {model}: its settings are damaged: {error!r}") from error
    if context is not None and context > network.context:
        raise ValueError(f"context is {context}, but the model allows {network.context} at most")
    if not network.is_causal:
        sentence = checkpoint.sentence
        context = context or min(sentence.get("context") or network.context, network.context)
        pooling, normalize = sentence.get("pooling", "mean"), sentence.get("normalize", False)
        return Embedder(network, checkpoint.text, context, pooling, normalize)
    pages, context = _cache(network, context, max_batch, cache_bytes)
    runner = Runner(network, pages.count)
    return Engine(runner, checkpoint.text, pages, context, max_batch, max_queue)
