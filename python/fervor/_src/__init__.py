"""The implementation. Nothing here is public; docs/tensors.md has a map of it."""

# Tensor's methods are the operations, and the operations make tensors. The circle closes only if
# this module is entered first, with the others looking `tensor.Tensor` up when they run.
from fervor._src import tensor

# isort: split
# These fill in the tables of rules.
from fervor._src.backend import eager
from fervor._src.control import batching, derivatives, running
from fervor._src.custom import rules
from fervor._src.sharding import world
from fervor._src.transforms import calls, jvp_rules, transpose_rules

eager.install()
world.join()

__all__ = [
    "batching",
    "calls",
    "derivatives",
    "jvp_rules",
    "rules",
    "running",
    "tensor",
    "transpose_rules",
]
