"""The file of a checkpoint: safetensors, with a version, a record and a checksum as metadata."""

from __future__ import annotations

import contextlib
import json
import os
import secrets
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fervor._core import Buffer
from fervor._src.convert import from_buffer
from fervor._src.core import buffer_of
from fervor._src.dtypes import DType
from fervor._src.tensor import Tensor

FORMAT, VERSION = "fervor-checkpoint", 1
_CODES = {dtype: f"{dtype.kind.upper()}{8 * dtype.size_in_bytes}" for dtype in DType}
_CODES |= {DType.bool: "BOOL", DType.bfloat16: "BF16"}
_DTYPES = {code: dtype for dtype, code in _CODES.items()}


class CheckpointError(ValueError):
    """A checkpoint is damaged, is of an unknown format, or does not fit what it is loaded into."""


class Contents(NamedTuple):
    tensors: dict[str, Tensor]
    values: dict[str, Any]
    metadata: dict[str, Any]
    rng_state: int


def _library() -> Any:
    try:
        import safetensors
    except ImportError:
        message = "checkpoints need safetensors: pip install 'fervor[checkpoints]'"
        raise ImportError(message) from None
    return safetensors


def _checksum(record: str, arrays: Mapping[str, tuple[DType, NDArray[Any]]]) -> str:
    total = zlib.crc32(record.encode())
    for name, (dtype, array) in sorted(arrays.items()):
        total = zlib.crc32(json.dumps([name, _CODES[dtype], array.shape]).encode(), total)
        total = zlib.crc32(array.reshape(-1).view(np.uint8).data, total)
    return f"{total:08x}"


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """A file to write, which then takes the place of `path` in one step."""
    if path.is_dir():
        raise IsADirectoryError(f"a checkpoint is a file, but {path} is a folder")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name[:64]}.{secrets.token_hex(4)}.partial")
    partial.touch(exist_ok=False)
    try:
        mode = (path if path.exists() else partial).stat().st_mode
        yield partial
        _sync(partial)
        partial.chmod(mode)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    _sync(path.parent)


def _plain_number(value: Any) -> Any:
    if isinstance(value, Tensor | np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"a checkpoint's metadata must fit in JSON, but has a {type(value).__name__}")


def write(path: str | os.PathLike[str], contents: Contents) -> None:
    library = _library()
    fields = {"values": contents.values, "metadata": contents.metadata, "rng": contents.rng_state}
    record = json.dumps(fields, default=_plain_number)
    arrays = {
        name: (x.dtype, buffer_of(x.detach().cpu(), "saving a checkpoint").to_numpy())
        for name, x in contents.tensors.items()
    }
    specs = {
        name: library.TensorSpec(
            dtype=dtype.name, shape=array.shape, data_ptr=array.ctypes.data, data_len=array.nbytes
        )
        for name, (dtype, array) in arrays.items()
    }
    header = {"format": FORMAT, "version": str(VERSION), "record": record}
    header["crc32"] = _checksum(record, arrays)
    with _replacing(Path(os.path.realpath(path))) as partial:
        try:
            library.serialize_file(specs, partial, metadata=header)
        except library.SafetensorError as error:
            raise OSError(f"cannot write the checkpoint {os.fspath(path)}: {error}") from None


def read(path: str | os.PathLike[str]) -> Contents:
    library, where = _library(), os.fspath(path)
    data = Path(path).read_bytes()
    try:
        stored = library.deserialize(data)
    except library.SafetensorError as error:
        raise CheckpointError(f"{where} is damaged, or is no safetensors file: {error}") from None
    # The library gives metadata only from a path, where there may be a newer file by now.
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")]).get("__metadata__") or {}
    del data
    if header.get("format") != FORMAT:
        raise CheckpointError(f"{where} is a safetensors file, but not a Fervor checkpoint")
    if header.get("version") != str(VERSION):
        raise CheckpointError(
            f"{where} has version {header.get('version')}, and this Fervor reads {VERSION}"
        )
    try:
        arrays = {}
        for name, entry in stored:
            dtype = _DTYPES[entry["dtype"]]
            element = np.uint16 if dtype is DType.bfloat16 else dtype.to_numpy()
            arrays[name] = dtype, np.frombuffer(entry["data"], element).reshape(entry["shape"])
        if _checksum(header["record"], arrays) != header["crc32"]:
            raise ValueError("its checksum is wrong")
        record = json.loads(header["record"])
        values, metadata, rng = dict(record["values"]), dict(record["metadata"]), record["rng"]
        if type(rng) is not int or rng not in range(2**64):
            raise ValueError("its random state is out of range")
    except (KeyError, TypeError, ValueError) as error:
        raise CheckpointError(f"{where} is damaged: {error}") from None
    tensors = {
        name: from_buffer(Buffer.from_dlpack(array).view_as(dtype.value))
        for name, (dtype, array) in arrays.items()
    }
    return Contents(tensors, values, metadata, rng)
