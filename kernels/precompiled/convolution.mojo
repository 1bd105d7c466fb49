"""Convolutions, compiled ahead of time for each level of CPU."""

from tensor_kernels.convolution.filter_gradient import filter_gradient
from tensor_kernels.convolution.direct import convolve_directly
from tensor_kernels.convolution.interface import Problem
from tensor_kernels.convolution.winograd import convolve_tiles, suits_winograd


@export
def fervor_convolve_f32(problem: Pointer[Problem[DType.float32], MutUntrackedOrigin]) abi("C"):
    if suits_winograd(problem[]):
        convolve_tiles(problem[])
    else:
        convolve_directly(problem[])


@export
def fervor_convolve_f64(problem: Pointer[Problem[DType.float64], MutUntrackedOrigin]) abi("C"):
    convolve_directly(problem[])


@export
def fervor_filter_gradient_f32(
    problem: Pointer[Problem[DType.float32], MutUntrackedOrigin]
) abi("C"):
    filter_gradient(problem[])


@export
def fervor_filter_gradient_f64(
    problem: Pointer[Problem[DType.float64], MutUntrackedOrigin]
) abi("C"):
    filter_gradient(problem[])
