"""Nabla's switches, so that its scripts run."""

EAGER_MAX_GRAPH = False
"""It has no effect: outside `compile`, each operation always runs at once."""
