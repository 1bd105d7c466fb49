"""Configures lit. The build writes the site file that loads this one."""

import os
import platform
import shutil
import subprocess

import lit.formats

config.name = "fervor"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".mojo", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)

config.environment["PATH"] = os.pathsep.join(
    [config.fervor_tools, config.llvm_tools, os.environ["PATH"]]
)
config.environment["FERVOR_CACHE_DIR"] = os.path.join(config.test_exec_root, "..", "test-cache")
config.available_features.add(platform.machine())

# The libraries are built without assertions, so tests run the verifiers.
config.substitutions.append(("%fervor", "fervor --verify-ir"))
# Not the interpreter that runs lit, which lacks the packages of requirements-dev.txt.
config.substitutions.append(("%python", config.python))
config.substitutions.append(("%cc", config.c_compiler))
build = os.path.dirname(config.test_exec_root)
config.substitutions.append(("%libraries", os.path.join(build, "lib", "fervor")))

config.environment["POCL_CACHE_DIR"] = os.path.join(build, "pocl-cache")
# Unless a device is chosen, kernels run on the CPU and on the PoCL that `./dev test` installs.
if "device" in lit_config.params:
    devices = [lit_config.params["device"]]
    for name in ("OCL_ICD_VENDORS", "CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"):
        if name in os.environ:
            config.environment[name] = os.environ[name]
else:
    config.environment["OCL_ICD_VENDORS"] = os.path.join(build, "pocl/etc/OpenCL/vendors")
    listing = subprocess.run(
        ["fervor", "devices"], env=config.environment, capture_output=True, text=True, check=False
    )
    devices = ["cpu", "opencl"] if "opencl:0" in listing.stdout else ["cpu"]
config.available_features.update(devices)
config.substitutions.append(("%opencl", "env FERVOR_DEVICE=opencl"))
loop = f'for device in {" ".join(devices)}; do FERVOR_DEVICE=$device "$@" || exit; done'
config.substitutions.append(("%on_each_device", f"sh -c '{loop}' sh"))

config.environment["PATH"] += os.pathsep + "/usr/local/cuda/bin"
for tool in ("gdb", "ptxas", "spirv-val"):
    if shutil.which(tool, path=config.environment["PATH"]):
        config.available_features.add(tool)
if shutil.which("qemu-aarch64") and os.path.isdir(f"{build}/lib/fervor/aarch64-linux-gnu"):
    config.available_features.add("cross-aarch64")
