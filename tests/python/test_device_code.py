"""The vendors' tools check the code of each schedule. No device is needed, and nothing runs."""

import re
import shutil
import struct
import subprocess

import pytest
from device_graphs import GRAPHS
from random_graphs import RandomGraph

import fervor as fv
from fervor._core import compiler_path
from fervor._src.backend import rmo

PLUGINS = {"sm_90": "cuda", "gfx942": "hip", "opencl": "opencl"}
PTXAS = shutil.which("ptxas") or shutil.which("/usr/local/cuda/bin/ptxas")


@pytest.fixture(autouse=True)
def on_the_host():
    with fv.default_device("cpu"):
        yield


def compile_for(device, text, *flags):
    command = [compiler_path(), "compile", "-", "-o", "-", "--verify-ir", *flags]
    text = text.replace("rmo.graph {", f'rmo.graph on "{device}" {{')
    return subprocess.run(command, input=text.encode(), capture_output=True, check=False)


def images(text, architecture):
    """A plan has a table of one image for each object that launches kernels."""
    done = compile_for(PLUGINS[architecture], text, "--target-accelerator", architecture)
    assert done.returncode == 0, done.stderr.decode()
    head = struct.pack("<Q16s16s", 1, PLUGINS[architecture].encode(), architecture.encode())
    tables = [found.start() for found in re.finditer(re.escape(head), done.stdout)]
    assert tables
    for table in tables:
        offset, size = struct.unpack_from("<QQ", done.stdout, table + len(head))
        yield done.stdout[table + offset : table + offset + size]


def every_schedule():
    def everything(arguments):
        return [GRAPHS[name][0](*arrays) for name, arrays in arguments.items()]

    return rmo.write(fv.trace(everything, {name: case[2] for name, case in GRAPHS.items()}))


def assemble(ptx, folder):
    (folder / "code.ptx").write_bytes(ptx)
    command = [PTXAS, "-v", "-arch=sm_90", "code.ptx", "-o", "code.cubin"]
    return subprocess.check_output(command, cwd=folder, stderr=subprocess.STDOUT, text=True)


@pytest.mark.skipif(not PTXAS, reason="there is no ptxas")
def test_ptxas_accepts_every_schedule(tmp_path):
    reports = [assemble(ptx, tmp_path) for ptx in images(every_schedule(), "sm_90")]
    assert "".join(reports).count("Compiling entry function") >= len(GRAPHS)


@pytest.mark.skipif(not PTXAS, reason="there is no ptxas")
@pytest.mark.parametrize(
    ("size", "element"), [("4096", "f32"), ("1000", "f64"), ("s0", "f32"), ("2048", "bf16")]
)
def test_the_matmul_stays_in_registers(size, element, tmp_path):
    text = f"""rmo.graph {{
      %a = rmo.input <[{size}, {size}], {element}>
      %b = rmo.input <[{size}, {size}], {element}>
      %product = rmo.matmul %a, %b
      %result = rmo.apply tanh(%product)
      rmo.output %result
    }}"""
    (ptx,) = images(text, "sm_90")
    assert b"ld.shared" in ptx and b"ld.global" in ptx
    assert " 0 bytes stack frame, 0 bytes spill stores" in assemble(ptx, tmp_path)


def test_every_schedule_links_for_amd():
    for image in images(every_schedule(), "gfx942"):
        # Only the linker makes a shared object.
        assert image.startswith(b"\x7fELF") and image[16] == 3 and b"kernel_0" in image


@pytest.mark.skipif(not shutil.which("spirv-val"), reason="there is no spirv-val")
def test_every_schedule_is_valid_spirv():
    for image in images(every_schedule(), "opencl"):
        subprocess.run(["spirv-val", "-"], input=image, check=True)


@pytest.mark.skipif(not shutil.which("spirv-val"), reason="there is no spirv-val")
@pytest.mark.parametrize("seed", [5, 13])
def test_narrow_loop_counters_are_valid_spirv(seed):
    graph = RandomGraph(seed)
    for image in images(rmo.write(fv.trace(graph, *graph.calls[0])), "opencl"):
        subprocess.run(["spirv-val", "-"], input=image, check=True)


def test_amd_needs_its_architecture():
    done = compile_for("hip:0", rmo.write(fv.trace(fv.exp, fv.ones(3))))
    assert done.returncode == 1 and b"--target-accelerator gfx942" in done.stderr
