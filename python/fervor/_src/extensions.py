"""Building Mojo sources into extension modules, and caching the results."""

import atexit
import contextlib
import functools
import hashlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from fervor._core import compiler_path
from fervor._src.backend.compiler import identity

SUFFIXES = (".mojo", ".🔥")
_CACHE_NAME = "__mojocache__"


def _importable_files(root: Path) -> Iterator[Path]:
    """Yields, in a fixed order, each file that a source in `root` could import."""
    visited = set()
    for folder, subfolders, names in os.walk(root, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in sorted(names):
            if name.endswith((*SUFFIXES, ".mojoc")) and os.path.isfile(Path(folder, name)):
                yield Path(folder, name)


def _library_name(name: str, source: Path) -> str:
    digest = hashlib.sha256(os.fsencode(f"{identity()}\0{source.name}\0"))
    for file in _importable_files(source.parent):
        # If the compiler needs a file that cannot be read, it says so.
        with contextlib.suppress(OSError):
            content = hashlib.sha256(file.read_bytes()).digest()
            digest.update(os.fsencode(file.relative_to(source.parent)) + b"\0" + content)
    return f"{name}.hash-{digest.hexdigest()[:24]}.so"


@functools.cache
def _temporary_folder(owner: int) -> Path:
    folder = tempfile.mkdtemp(prefix="fervor-")

    @atexit.register
    def remove() -> None:
        if os.getpid() == owner:  # A forked child inherits this function.
            shutil.rmtree(folder, ignore_errors=True)

    return Path(folder)


def _lasting_folders(source: Path) -> list[Path]:
    """Returns the cache beside the source, and then the one for when that is read-only."""
    base = os.environ.get("XDG_CACHE_HOME", "")
    base = base if os.path.isabs(base) else os.path.expanduser("~/.cache")
    user_cache = Path(os.environ.get("FERVOR_CACHE_DIR") or f"{base}/fervor").absolute()
    place = hashlib.sha256(os.fsencode(source.parent)).hexdigest()[:24]
    return [source.parent / _CACHE_NAME, user_cache / "modules" / place]


def _workspace(folders: list[Path]) -> tempfile.TemporaryDirectory[str]:
    """Makes a private folder inside the first cache that can be written."""
    for folder in folders:
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            return tempfile.TemporaryDirectory(prefix=".building-", dir=folder)
    return tempfile.TemporaryDirectory(dir=_temporary_folder(os.getpid()))


def _compile(module: str, source: Path, output: Path) -> None:
    command = [compiler_path(), "build", "--emit=shared-lib", str(source), "-o", str(output)]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if result.returncode != 0:
        reason = result.stderr.decode(errors="replace").rstrip()
        reason = reason or f"the compiler ended with status {result.returncode}"
        raise ImportError(f"cannot compile '{source}':\n{reason}", name=module, path=str(source))


def build_extension(module: str, source: Path) -> Path:
    """Returns a library built from the present content of `source` and the files around it."""
    name = module.rpartition(".")[2]
    folders = _lasting_folders(source)
    while True:
        library = _library_name(name, source)
        for folder in folders:
            if os.path.isfile(folder / library):
                return folder / library
        # A rename publishes the library, so another process sees all of it or none.
        with _workspace(folders) as workspace:
            built = Path(workspace, library)
            _compile(module, source, built)
            if _library_name(name, source) != library:
                continue  # A source changed under the compiler.
            published = built.replace(built.parent.parent / library)
        for outdated in published.parent.glob(f"{name}.hash-*.so"):
            if outdated != published:
                with contextlib.suppress(OSError):
                    outdated.unlink()
        return published
