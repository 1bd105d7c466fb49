"""A matrix product and a sum on a device, by others' code. Only this opens their libraries."""

import ctypes
import sys
from collections.abc import Callable
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]
THREADS, TILE, PARTS = 256, 64, 512


class Work(NamedTuple):
    start: Callable[[], object]
    wait: Callable[[], object]
    result: Callable[[], Any]


def _open(*names: str) -> ctypes.CDLL:
    for name in names:
        try:
            return ctypes.CDLL(name)
        except OSError:
            continue
    sys.exit(f"the benchmark's peer needs one of {', '.join(names)}")


def _call(library: ctypes.CDLL, name: str, *arguments: Any) -> None:
    if status := getattr(library, name)(*arguments):
        sys.exit(f"{name} failed with status {status}")


def _address(array: Array) -> c_void_p:
    return c_void_p(array.ctypes.data)


class OpenCL:
    """The same algorithms as Fervor's, on the OpenCL device of that name."""

    name = "OpenCL C"

    def __init__(self, listing: str, side: int, length: int) -> None:
        self.cl = _open("libOpenCL.so.1")
        device = self._find(listing)
        self.context = self._make("clCreateContext", None, 1, byref(device), None, None)
        self.queue = self._make("clCreateCommandQueueWithProperties", self.context, device, None)
        source = ctypes.c_char_p(Path(__file__).with_name("device_twins.cl").read_bytes())
        self.program = self._make("clCreateProgramWithSource", self.context, 1, byref(source), None)
        sizes = f"-DM={side} -DN={side} -DK={side} -DLENGTH={length} -DPARTS={PARTS}".encode()
        _call(self.cl, "clBuildProgram", self.program, 1, byref(device), sizes, None, None)

    def _find(self, listing: str) -> c_void_p:
        all_types, device_name = c_uint64(0xFFFFFFFF), 0x102B
        platforms = (c_void_p * 16)()
        _call(self.cl, "clGetPlatformIDs", 16, platforms, None)
        for platform in filter(None, platforms):
            devices, name = (c_void_p * 16)(), ctypes.create_string_buffer(1024)
            self.cl.clGetDeviceIDs(c_void_p(platform), all_types, 16, devices, None)
            for device in map(c_void_p, filter(None, devices)):
                _call(self.cl, "clGetDeviceInfo", device, device_name, c_size_t(1024), name, None)
                if name.value.decode()[:127] in listing:
                    return device
        sys.exit(f"OpenCL does not list the device of '{listing}'")

    def _make(self, name: str, *arguments: Any) -> c_void_p:
        function, status = getattr(self.cl, name), c_int()
        function.restype = c_void_p
        handle = c_void_p(function(*arguments, byref(status)))
        if status.value:
            sys.exit(f"{name} failed with status {status.value}")
        return handle

    def _put(self, array: Array) -> c_void_p:
        copied, size = c_uint64(1 << 5), c_size_t(array.nbytes)
        return self._make("clCreateBuffer", self.context, copied, size, _address(array))

    def _work(self, launches: list[tuple[str, int, list[c_void_p]]], result: Array) -> Work:
        """The last buffer of the last launch is the result."""
        kernels = []
        for name, blocks, buffers in launches:
            kernel = self._make("clCreateKernel", self.program, name.encode())
            for position, buffer in enumerate(buffers):
                _call(self.cl, "clSetKernelArg", kernel, position, c_size_t(8), byref(buffer))
            kernels.append((kernel, 1, None, byref(c_size_t(blocks * THREADS))))

        def start() -> None:
            block = byref(c_size_t(THREADS))
            for kernel in kernels:
                _call(self.cl, "clEnqueueNDRangeKernel", self.queue, *kernel, block, 0, None, None)

        def fetch() -> Array:
            place = launches[-1][2][-1], 1, c_size_t(0), c_size_t(result.nbytes), _address(result)
            _call(self.cl, "clEnqueueReadBuffer", self.queue, *place, 0, None, None)
            return result

        return Work(start, lambda: _call(self.cl, "clFinish", self.queue), fetch)

    def matmul(self, a: Array, b: Array) -> Work:
        product = np.empty_like(a)
        buffers = [self._put(x) for x in (a, b, product)]
        return self._work([("matmul", (len(a) // TILE) ** 2, buffers)], product)

    def sum(self, x: Array) -> Work:
        total = np.zeros((), np.float32)
        values, parts, last = map(self._put, (x, np.zeros(PARTS, np.float32), total))
        launches = [("sum_parts", PARTS, [values, parts]), ("sum_total", 1, [parts, last])]
        return self._work(launches, total)


class CuBLAS:
    """In its default mode, in which float32 is not rounded to TF32."""

    name = "cuBLAS"

    def __init__(self) -> None:
        self.cuda = _open("libcuda.so.1")
        names = [f"libcublas.so{version}" for version in (".13", ".12", "")]
        self.blas = _open(*names, *(f"/usr/local/cuda/lib64/{name}" for name in names))
        device, context, self.handle = c_int(), c_void_p(), c_void_p()
        _call(self.cuda, "cuInit", 0)
        _call(self.cuda, "cuDeviceGet", byref(device), 0)
        _call(self.cuda, "cuDevicePrimaryCtxRetain", byref(context), device)
        _call(self.cuda, "cuCtxSetCurrent", context)
        _call(self.blas, "cublasCreate_v2", byref(self.handle))
        # Scalars live on the device, so that a sum does not wait.
        _call(self.blas, "cublasSetPointerMode_v2", self.handle, 1)

    def _put(self, array: Array) -> c_uint64:
        buffer, size = c_uint64(), c_size_t(array.nbytes)
        _call(self.cuda, "cuMemAlloc_v2", byref(buffer), size)
        _call(self.cuda, "cuMemcpyHtoD_v2", buffer, _address(array), size)
        return buffer

    def _work(self, name: str, arguments: list[Any], buffer: c_uint64, result: Array) -> Work:
        def fetch() -> Array:
            _call(self.cuda, "cuMemcpyDtoH_v2", _address(result), buffer, c_size_t(result.nbytes))
            return result

        return Work(
            lambda: _call(self.blas, name, self.handle, *arguments),
            lambda: _call(self.cuda, "cuCtxSynchronize"),
            fetch,
        )

    def matmul(self, a: Array, b: Array) -> Work:
        n, product = len(a), np.empty_like(a)
        one, zero = (self._put(np.array(value, np.float32)) for value in (1, 0))
        left, right, result = map(self._put, (a, b, product))
        # Its matrices are column-major, so the operands change places.
        arguments = [0, 0, n, n, n, one, right, n, left, n, zero, result, n]
        return self._work("cublasSgemm_v2", arguments, result, product)

    def sum(self, x: Array) -> Work:
        """It adds magnitudes, so `x` must not be negative."""
        total = np.zeros((), np.float32)
        result = self._put(total)
        return self._work("cublasSasum_v2", [len(x), self._put(x), 1, result], result, total)
