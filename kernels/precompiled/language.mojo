"""The kernels of language models, compiled ahead of time for each level of CPU."""

from tensor_kernels.language.formats import FORMATS, PANEL, unpack_feature
from tensor_kernels.language.interface import Floats, Paged, Weights
from tensor_kernels.language.pages import attend_pages
from tensor_kernels.language.products import multiply
from tensor_kernels.launch import Address, Failure, Launch


@export
def fervor_multiply_weights(
    launch: Launch,
    weights: Pointer[Weights, MutUntrackedOrigin],
    x: Floats,
    rows: Int,
    output: Floats,
) abi("C"):
    comptime for format in range(FORMATS):
        if weights[].format == format:
            multiply[format](launch, weights[], x, rows, output)


@export
def fervor_look_up_weights(
    launch: Launch,
    weights: Pointer[Weights, MutUntrackedOrigin],
    rows: Address[DType.int32],
    count: Int,
    output: Floats,
) abi("C"):
    var depth = weights[].depth
    for i in range(count):
        var row = Int(rows[unsafe_offset=i])
        if not 0 <= row < weights[].features:
            return launch.fail(Failure.INDEX, "an index is beyond the rows of an embedding")
        var panel = weights[].panel(row // PANEL)
        comptime for format in range(FORMATS):
            if weights[].format == format:
                unpack_feature[format](panel, row % PANEL, depth, output.unsafe_offset(i * depth))


@export
def fervor_attend_pages(problem: Pointer[Paged, MutUntrackedOrigin]) abi("C"):
    attend_pages(problem[])
