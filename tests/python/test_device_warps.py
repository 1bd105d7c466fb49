"""The CPU plugin as an accelerator. Unlike OpenCL it has warps, so it runs a GPU's shuffles."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from fervor._core import compiler_path

SCRIPT = """
import pytest
from checks import assert_same, exact
from device_graphs import GRAPHS
import fervor as fv

for name in ("short rows", "long rows", "a row in parts", "gather by a reduction", "half floats"):
    ours, theirs, arrays = GRAPHS[name]
    result = fv.compile(ours)(*arrays)
    assert str(result.device) == "first:0"
    assert_same(result, theirs(*map(exact, arrays)), result.dtype, slack=10, label=name)

x = fv.constant([1.0, 2.0])
y = x.to("second:0")
assert y.device == fv.Accelerator(api="second") and y.tolist() == [1, 2]
with pytest.raises(ValueError, match="add has tensors on both first:0 and second:0"):
    x + y
"""


def test_reductions_by_shuffles_and_two_accelerators(tmp_path):
    plugin = Path(compiler_path()).parent.parent / "lib/fervor/plugins/cpu.so"
    for name in ("first", "second"):
        shutil.copy(plugin, tmp_path / f"{name}.so")
    environment = os.environ | {
        "FERVOR_PLUGIN_PATH": str(tmp_path),
        "FERVOR_DEVICE": "first",
        "FERVOR_COMPILE_FLAGS": "--target-accelerator cpu",
    }
    folder = Path(__file__).parent
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=folder, env=environment, check=True)
