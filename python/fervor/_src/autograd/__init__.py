"""Tensors that change in place, and `backward`."""
