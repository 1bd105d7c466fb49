#!/usr/bin/env python3
"""The `dev` of a bundle. It unpacks the archive beside it, and builds and fetches nothing."""

import argparse
import os
import sys
import tarfile
import tempfile
from pathlib import Path

BUNDLE = Path(__file__).resolve().parent


def unpacked() -> Path:
    archive = BUNDLE / "fervor.tar.gz"
    tree = BUNDLE / f"tree-{archive.stat().st_size}"
    if not tree.exists():
        with tempfile.TemporaryDirectory(dir=BUNDLE) as folder, tarfile.open(archive) as content:
            content.extractall(folder)
            Path(folder, "tree").rename(tree)
    return tree


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["test", "bench", "devices"])
    parser.add_argument("--device", help="cuda, hip or opencl")
    options, rest = parser.parse_known_args()
    if options.command != "devices" and not options.device:
        parser.error("a bundle tests and measures a device: name one with --device")
    tree = unpacked()
    build, wanted = tree / "build", (tree / "python-version").read_text()
    if wanted != "{}.{}".format(*sys.version_info):
        sys.exit(f"this bundle was built for Python {wanted}: run `python{wanted} {sys.argv[0]}`")

    for name, folders in [
        ("PYTHONPATH", [tree / "python", tree / "packages"]),
        ("LD_LIBRARY_PATH", [build / "lib/fervor"]),
    ]:
        os.environ[name] = os.pathsep.join(filter(None, [*map(str, folders), os.getenv(name)]))
    os.environ["FERVOR_BUNDLE_PYTHON"] = sys.executable
    os.environ["FERVOR_CACHE_DIR"] = str(build / "test-cache")
    os.environ["FERVOR_TEST_KERNELS"] = str(build / "tests/runtime")
    commands: dict[str, list[object]] = {
        "devices": [build / "bin/fervor", "devices"],
        "test": [sys.executable, tree / "tests/run_suites.py", build, tree / "llvm/bin/lit"],
        "bench": [sys.executable, tree / "benchmarks/run.py", build / "bin/fervor"],
    }
    command = list(map(str, commands[options.command]))
    if options.command != "devices":
        command += ["--device", options.device, *rest]
    os.execv(command[0], command)


if __name__ == "__main__":
    main()
