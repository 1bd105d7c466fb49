"""A plan runs on one device. It fetches its inputs itself, and this sends its results on."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from fervor._core import Buffer
from fervor._src.backend import rmo
from fervor._src.backend.programs import program_for
from fervor._src.sharding.partition import PartitionedRunner, moves_data
from fervor._src.staging import Graph

Run = Callable[[list[Buffer], tuple[int, ...]], Sequence[Buffer]]


def runner(graph: Graph, fuse: bool) -> Run:
    """Runs a graph's plan, and leaves each result on the device of its type."""
    if graph.derived.get("is_sharded") or moves_data(graph):
        return PartitionedRunner(graph, fuse)
    run = program_for(rmo.write(graph), fuse).run
    places = [str(variable.type.device) for variable in graph.outputs]
    if set(places) == {str(graph.device())}:
        return run

    def run_and_send(inputs: list[Buffer], sizes: tuple[int, ...]) -> list[Buffer]:
        return [data.to(place) for data, place in zip(run(inputs, sizes), places, strict=True)]

    return run_and_send
