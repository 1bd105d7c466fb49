"""The benchmarks themselves do not run in the tests."""

import subprocess
import sys
from pathlib import Path

INSTALLED_PACKAGES_OF_THE_RUNNER = """
import sys
before = set(sys.modules)
import run
added = [(name, getattr(sys.modules[name], "__file__", "")) for name in set(sys.modules) - before]
print(*{name.partition(".")[0] for name, file in added if "site-packages" in (file or "")})
"""


def test_a_machine_with_the_bundle_needs_only_numpy():
    command = [sys.executable, "-c", INSTALLED_PACKAGES_OF_THE_RUNNER]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[2] / "benchmarks")
    assert printed.split() == [b"numpy"]
