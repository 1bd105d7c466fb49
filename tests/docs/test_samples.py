"""Runs the Mojo and Python samples of each page, in a folder of the page's own."""

import ast
import os
import re
import subprocess
import sys
import textwrap

import pytest
from manual import PAGES, ROOT, samples_of

FERVOR = ROOT / "build/bin/fervor"


def run(folder, *command):
    # Mojo programs use the first Python on the path.
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_mojo(sample, folder):
    path = folder / (sample.value if sample.mark == "file" else "sample.mojo")
    path.parent.mkdir(exist_ok=True)
    code = "\n" + sample.code
    if sample.mark == "not run" and not re.search(r"(?m)^(struct|trait) ", code):
        code = "def fragment():" + textwrap.indent(code, "    ")
    # With the padding, an error gives the line of the page.
    path.write_text("\n" * (sample.line - 2) + code)
    if sample.mark in ("not run", "file"):
        run(folder, FERVOR, "format", "--diff", path)
    elif "def test_" in sample.code:
        run(folder, FERVOR, "test", path)
    else:
        printed = run(folder, FERVOR, "run", "-Werror", path)
        assert sample.mark != "prints" or printed == sample.value + "\n"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(samples_of(page))], ids=lambda page: page.stem
)
def test_samples(page, tmp_path):
    script = ""
    for sample in samples_of(page):
        if sample.language == "mojo":
            check_mojo(sample, tmp_path)
        elif sample.mark == "not run":
            ast.parse("\n" * (sample.line - 1) + sample.code, page)
        else:
            script += "\n" * (sample.line - 1 - script.count("\n")) + sample.code
    if script:
        # The name is one that no import can mean.
        path = tmp_path / f"{page.stem}-page.py"
        path.write_text(f"ROOT = {str(ROOT)!r}{script}")
        run(tmp_path, sys.executable, path)
