"""Runs the lit, GoogleTest and pytest suites for `./dev test`, and counts over all of them."""

import argparse
import importlib.util
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parent.parent
PYTEST_FOUND_NO_TESTS = 5
# The Python tests that assume nothing about where tensors live.
ON_ANY_DEVICE = [
    *("devices", "creation", "elementwise", "reductions", "indexing", "views", "derivatives"),
    *("vmap", "dynamic_dims", "random_graphs"),
]


def run_suite(command: list[str], report: Path, good_statuses: tuple[int, ...]) -> Counter[str]:
    """Runs a command that writes `report` in JUnit's format."""
    report.unlink(missing_ok=True)
    status = subprocess.run(command, cwd=ROOT, check=False).returncode
    counts: Counter[str] = Counter()
    for case in ElementTree.parse(report).iter("testcase") if report.exists() else ():
        marks = {child.tag for child in case}
        if marks & {"failure", "error"}:
            counts["failed"] += 1
        elif "skipped" not in marks:
            counts["passed"] += 1
    # A suite that crashes may blame no test.
    if status not in good_statuses and not counts["failed"]:
        print(f"{report.stem} ended with status {status}", flush=True)
        counts["failed"] = 1
    return counts


def has_device(build: Path, plugin: str) -> bool:
    command = [str(build / "bin/fervor"), "devices"]
    listing = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    return any(
        line.startswith(f"{plugin}:0 ") and "unavailable:" not in line
        for line in listing.splitlines()
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("lit")
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--device", help="run GPU kernels on this device, not the CPU and PoCL")
    options = parser.parse_intermixed_args()
    pattern: str = options.pattern.removeprefix("tests/")
    folder: Path = options.build / "tests"

    lit = [options.lit, str(folder), "--succinct", "--verbose", "--no-progress-bar"]
    # With a device, only the tests that use one run.
    lit += ["--allow-empty-runs", f"--filter={pattern or ('gpu/' if options.device else '.')}"]
    names = "" if pattern.rstrip("/") == "runtime" else pattern
    if options.device and not names:
        names = f"Conformance*/{options.device}_"
    googletest = [f"{options.build}/bin/runtime-tests", "--gtest_brief=1"]
    googletest += [f"--gtest_filter=*{names}*"]
    # pytest matches one part of a path at a time.
    words = " and ".join(filter(None, pattern.split("/")))
    pytest = [sys.executable, "-m", "pytest", "--quiet", "-k", words]
    if importlib.util.find_spec("xdist"):
        pytest += ["--numprocesses=2"]

    if options.device:
        if not has_device(options.build, options.device):
            print(f"there is no device '{options.device}'; 'fervor devices' says why")
            return 1
        lit += [f"--param=device={options.device}"]
        os.environ["FERVOR_DEVICE"] = options.device
        pytest += [f"tests/python/test_{name}.py" for name in ON_ANY_DEVICE]
    else:
        os.environ["OCL_ICD_VENDORS"] = str(options.build.resolve() / "pocl/etc/OpenCL/vendors")
        os.environ["POCL_CACHE_DIR"] = str(options.build.resolve() / "pocl-cache")

    total: Counter[str] = Counter()
    for name, command, report_option, good_statuses in [
        ("lit", lit, "--xunit-xml-output=", (0,)),
        ("googletest", googletest, "--gtest_output=xml:", (0,)),
        ("pytest", pytest, "--junit-xml=", (0, PYTEST_FOUND_NO_TESTS)),
    ]:
        report = folder / f"{name}.xml"
        total += run_suite([*command, f"{report_option}{report}"], report, good_statuses)
    if not total:
        print(f"no test matches '{options.pattern}'")
    if not options.device and not has_device(options.build, "opencl"):
        print("skipped the OpenCL tests: there is no working PoCL in build/pocl")
        if os.environ.get("CI"):
            print("with CI set, that is a failure")
            total["failed"] += 1
    print(f"{total['passed']} passed, {total['failed']} failed")
    return 0 if total["passed"] and not total["failed"] else 1


if __name__ == "__main__":
    sys.exit(main())
