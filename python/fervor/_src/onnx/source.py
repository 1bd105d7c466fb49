"""Where a session's model comes from, and what the disk cache knows of it."""

from __future__ import annotations

import functools
import hashlib
import json
import os
import weakref
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from fervor._core import read_cache, write_cache
from fervor._src.backend.compiler import extra_flags, identity
from fervor._src.backend.stamps import Stamp, is_settled, stamp_of
from fervor._src.onnx.structure import Network, Port

_MOST_HASHED = 1 << 22
"""A larger file is known by its place and its times, which is quicker than reading it."""


@dataclass
class Summary:
    """All that a session needs until it must compile."""

    inputs: list[Port]
    overridable: list[Port]
    outputs: list[Port]
    about: dict[str, Any]


@functools.cache
def _importer_identity() -> str:
    sources = sorted(Path(__file__).parent.parent.rglob("*.py"))
    return f"{identity()}{[stamp_of(str(source)) for source in sources]}"


class Source:
    def __init__(self, model: Any) -> None:
        """`model` is a path, bytes or a `ModelProto`."""
        self.path = os.fsdecode(model) if isinstance(model, str | os.PathLike) else None
        self._content = model
        self._descriptor: int | None = None
        self._stamp: Stamp | None = None
        self._network: Network | None = None
        self._name: str | None = None
        if self.path is not None:
            self._open(os.path.abspath(self.path))
        elif isinstance(model, bytes | bytearray | memoryview):
            self._content = bytes(model)
            self._name = hashlib.sha256(self._content).hexdigest()
        elif not hasattr(model, "opset_import"):
            raise TypeError(f"a model is a path, bytes or a ModelProto, not {type(model).__name__}")
        self.summary = self._cached_summary() or self._new_summary()

    def _open(self, path: str) -> None:
        self.path = path
        with open(path, "rb") as file:
            if os.fstat(file.fileno()).st_size <= _MOST_HASHED:
                self._content = file.read()
                self._name = f"{path}\0{hashlib.sha256(self._content).hexdigest()}"
                return
            # The file stays open, so that it can be read later even if it has been deleted.
            self._descriptor = os.dup(file.fileno())
        weakref.finalize(self, os.close, self._descriptor)
        self._stamp = stamp_of(self._descriptor)
        if self._stamp and is_settled(self._stamp):
            self._name = f"{path}\0{self._stamp}"

    def key(self, *parts: object) -> str | None:
        """For the disk cache. None if the model cannot be told from others."""
        if self._name is None:
            return None
        text = f"{_importer_identity()}\0{extra_flags()}\0{self._name}\0{parts}"
        return hashlib.sha256(text.encode(errors="replace")).hexdigest()

    def _cached_summary(self) -> Summary | None:
        if not (key := self.key()) or (entry := read_cache(key)) is None:
            return None
        facts, stamps = json.loads(entry)
        if any(stamp_of(file) != stamp for file, stamp in stamps.items()):
            return None
        self._name = f"{self._name}{stamps}"
        about = facts.pop("about")
        ports = {kind: [Port(**port) for port in each] for kind, each in facts.items()}
        return Summary(**ports, about=about)

    def _new_summary(self) -> Summary:
        network = self.network()
        graph = network.graph
        summary = Summary(
            [port for port in graph.inputs if port.name not in graph.constants],
            [port for port in graph.inputs if port.name in graph.constants],
            graph.outputs,
            network.about,
        )
        stamps = {file: stamp_of(file) for file in network.files}
        if not all(each and is_settled(each) for each in stamps.values()):
            self._name = None
        if key := self.key():
            write_cache(key, json.dumps([asdict(summary), stamps]).encode())
            self._name = f"{self._name}{stamps}"
        return summary

    def network(self) -> Network:
        if self._network is None:
            from fervor._src.onnx.loading import load_network

            if self._descriptor is not None:
                now = stamp_of(self._descriptor)
                if not now or not self._stamp or now[1:] != self._stamp[1:]:
                    raise RuntimeError(f"{self.path!r} has changed since the session was made")
            content = self._content if self._descriptor is None else self._descriptor
            self._network = load_network(content, self.path)
        return self._network

    def network_to_trace(self) -> Network:
        """That of a large file is given away, since it can be read again."""
        network = self.network()
        if self._descriptor is not None and not network.files:
            self._network, network.is_disposable = None, True
        return network
