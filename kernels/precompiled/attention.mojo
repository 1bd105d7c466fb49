"""Attention, compiled ahead of time for each level of CPU."""

from tensor_kernels.attention.backward import attention_gradient
from tensor_kernels.attention.forward import attend
from tensor_kernels.attention.interface import Problem
from tensor_kernels.launch import Address


@export
def fervor_attend_f32(
    problem: Pointer[Problem[DType.float32], MutUntrackedOrigin],
    output: Address[DType.float32],
    statistics: Address[DType.float32],
) abi("C"):
    attend(problem[], output, statistics)


@export
def fervor_attend_f64(
    problem: Pointer[Problem[DType.float64], MutUntrackedOrigin],
    output: Address[DType.float64],
    statistics: Address[DType.float64],
) abi("C"):
    attend(problem[], output, statistics)


@export
def fervor_attention_gradient_f32(
    problem: Pointer[Problem[DType.float32], MutUntrackedOrigin],
    for_query: Address[DType.float32],
    for_key: Address[DType.float32],
    for_value: Address[DType.float32],
) abi("C"):
    attention_gradient(problem[], for_query, for_key, for_value)


@export
def fervor_attention_gradient_f64(
    problem: Pointer[Problem[DType.float64], MutUntrackedOrigin],
    for_query: Address[DType.float64],
    for_key: Address[DType.float64],
    for_value: Address[DType.float64],
) abi("C"):
    attention_gradient(problem[], for_query, for_key, for_value)
