"""Packs what the GPU tests and benchmarks need, for a machine with only Python and NumPy.

Usage: bundle.py BUILD LLVM. It writes BUILD/bundle, which holds an archive and a `dev` of its own.
"""

import importlib.metadata
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ["benchmarks", "examples", "python/fervor", "tests", "pyproject.toml"]
PYTEST_PACKAGES = ["pytest", "pluggy", "iniconfig", "packaging", "pygments"]
LLVM_TOOLS = ["FileCheck", "not", "split-file", "count"]
SYSTEM_LIBRARY = re.compile(r"lib(c|m|stdc\+\+|gcc_s)\.so")
MOST_BYTES = 60_000_000

LIT_SITE = """\
import os

tests = os.path.dirname(os.path.abspath(__file__))
root = os.path.dirname(os.path.dirname(tests))
config.fervor_tools = os.path.join(root, "build/bin")
config.llvm_tools = os.path.join(root, "llvm/bin")
config.c_compiler = "cc"
config.python = os.environ["FERVOR_BUNDLE_PYTHON"]
config.test_exec_root = tests
lit_config.load_config(config, os.path.join(root, "tests/lit.cfg.py"))
"""
LIT = """\
#!/bin/sh
exec "$FERVOR_BUNDLE_PYTHON" -c 'from lit.main import main; main()' "$@"
"""
WITH_OWN_LIBRARIES = """\
#!/bin/sh
own=$(dirname "$0")/../lib
LD_LIBRARY_PATH=$own exec "$own/$(basename "$0")" "$@"
"""


def copy(source: Path, target: Path) -> None:
    """Machine code loses its symbols."""
    if source.is_dir():
        for child in source.iterdir():
            if child.name != "__pycache__":
                copy(child, target / child.name)
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)
    with open(source, "rb") as file:
        if file.read(4) == b"\x7fELF":
            subprocess.run(["strip", "--strip-unneeded", target], check=True)


def write_script(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def copy_test_tools(llvm: Path, tree: Path) -> None:
    for tool in LLVM_TOOLS:
        copy(llvm / "bin" / tool, tree / "llvm/lib" / tool)
        needed = subprocess.check_output(["ldd", llvm / "bin" / tool], text=True)
        libraries = [
            (name, path)
            for name, path in re.findall(r"(\S+) => (/\S+)", needed)
            if not SYSTEM_LIBRARY.match(name)
        ]
        for name, path in libraries:
            copy(Path(path), tree / "llvm/lib" / name)
        write_script(tree / "llvm/bin" / tool, WITH_OWN_LIBRARIES)
    write_script(tree / "llvm/bin/lit", LIT)
    copy(llvm / "utils/lit/lit", tree / "packages/lit")
    for package in PYTEST_PACKAGES:
        for file in importlib.metadata.files(package) or ():
            if file.parts[0] != ".." and file.suffix != ".pyc":
                copy(Path(file.locate()), tree / "packages" / file)


def main() -> None:
    build, llvm = map(Path, sys.argv[1:])
    bundle = build / "bundle"
    shutil.rmtree(bundle, ignore_errors=True)
    bundle.mkdir()
    with tempfile.TemporaryDirectory(dir=build) as folder:
        tree = Path(folder)
        for source in SOURCES:
            copy(ROOT / source, tree / source)
        kernels = [str(path.relative_to(build)) for path in build.glob("tests/runtime/*.kernels")]
        for product in ["bin/fervor", "bin/runtime-tests", "lib/fervor", *kernels]:
            copy(build / product, tree / "build" / product)
        (tree / "build/tests/lit.site.cfg.py").write_text(LIT_SITE)
        (tree / "python-version").write_text("{}.{}".format(*sys.version_info))
        copy_test_tools(llvm, tree)
        with tarfile.open(bundle / "fervor.tar.gz", "w:gz", compresslevel=6) as archive:
            archive.add(tree, "tree")
    shutil.copy(ROOT / "tools/bundled_dev.py", bundle / "dev")
    size = sum(file.stat().st_size for file in bundle.iterdir())
    print(f"{bundle} has {size / 1e6:.1f} MB")
    if size > MOST_BYTES:
        sys.exit(f"that is more than {MOST_BYTES / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
