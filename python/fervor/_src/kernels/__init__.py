"""Primitives that run as library kernels. Each module has one family, with all of its rules."""
