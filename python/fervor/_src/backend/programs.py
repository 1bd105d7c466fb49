"""Plans, kept in memory and on disk, and made again when a kernel's source changes."""

from __future__ import annotations

import functools
import hashlib
import json
import os
import time
from collections.abc import Callable, Sequence

from fervor._core import Buffer, Executable, read_cache, write_cache
from fervor._src.backend.compiler import extra_flags, identity, run_compiler
from fervor._src.backend.stamps import Stamp, is_settled, stamp_of


def _digest(path: str) -> str | None:
    """Of a file's content, or of the names in a folder that Mojo could import."""
    try:
        if os.path.isdir(path):
            with os.scandir(path) as entries:
                names = [
                    entry.name
                    for entry in entries
                    if entry.name.endswith((".mojo", ".mojoc", ".mojopkg", ".🔥"))
                    or os.path.exists(os.path.join(entry.path, "__init__.mojo"))
                ]
            return hashlib.sha256(repr(sorted(names)).encode()).hexdigest()
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


class _Build:
    """A loaded plan, and the state of the files that it was made from."""

    def __init__(self, plan: bytes, digests: dict[str, str | None]) -> None:
        self.plan, self.executable, self.digests = plan, Executable(plan), digests
        self.stamps: list[Stamp | None] = []

    def is_current(self) -> bool:
        stamps = [stamp_of(path) for path in self.digests]
        if stamps != self.stamps:
            if any(_digest(path) != digest for path, digest in self.digests.items()):
                return False
            if all(stamp is None or is_settled(stamp) for stamp in stamps):
                self.stamps = stamps
        return True


def _read(key: str) -> _Build | None:
    entry = read_cache(key)
    if entry is None:
        return None
    header, _, plan = entry.partition(b"\n")
    try:
        build = _Build(plan, json.loads(header))
    except (ValueError, RuntimeError):
        return None
    return build if build.is_current() else None


def _load(text: str, fuse: bool) -> _Build:
    request = f"{identity()}\0{extra_flags()}\0{fuse}\0{text}"
    key = hashlib.sha256(request.encode(errors="replace")).hexdigest()
    if (cached := _read(key)) is not None:
        return cached
    started = time.time_ns()
    plan = run_compiler(text, fuse=fuse)
    finished = time.time_ns()
    digests: dict[str, str | None] = {}
    build = _Build(plan, digests)
    digests |= {path: _digest(path) for path in json.loads(build.executable.report)["dependencies"]}
    for path in filter(os.path.isfile, digests):
        # Of a file that was saved meanwhile, it is unknown which version was compiled.
        if (stamp := stamp_of(path)) and started < stamp[0] <= max(finished, time.time_ns()):
            digests[path] = "changed while it was compiled"
    write_cache(key, json.dumps(digests).encode() + b"\n" + plan)
    return build


class Program:
    """The compiled form of some rmo text."""

    run: Callable[[list[Buffer], tuple[int, ...]], Sequence[Buffer]]

    def __init__(self, text: str, fuse: bool) -> None:
        self._text, self._fuse = text, fuse
        self._build = _load(text, fuse)
        self.run = self._run_checked if self._build.digests else self._build.executable.run

    def _current(self) -> _Build:
        if not self._build.is_current():
            self._build = _load(self._text, self._fuse)
        return self._build

    def _run_checked(self, inputs: list[Buffer], sizes: tuple[int, ...]) -> Sequence[Buffer]:
        return self._current().executable.run(inputs, sizes)

    @property
    def report(self) -> str:
        return self._current().executable.report

    @property
    def plan(self) -> bytes:
        return self._current().plan

    @property
    def free_symbols(self) -> list[int]:
        return self._build.executable.free_symbols


@functools.lru_cache(maxsize=512)
def program_for(text: str, fuse: bool) -> Program:
    return Program(text, fuse)
