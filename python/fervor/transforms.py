"""The transforms, where Nabla keeps them."""

from fervor._src.sharding.mapping import shard_map
from fervor._src.transforms.compile import CompilationStats, CompiledFunction, compile
from fervor._src.transforms.derivatives import (
    grad,
    hessian,
    jacfwd,
    jacrev,
    jvp,
    value_and_grad,
    vjp,
)
from fervor._src.transforms.vmap import vmap

__all__ = [
    "CompilationStats",
    "CompiledFunction",
    "compile",
    "grad",
    "hessian",
    "jacfwd",
    "jacrev",
    "jvp",
    "shard_map",
    "value_and_grad",
    "vjp",
    "vmap",
]
