"""Convolutions of float32 and float64, with fused epilogues.

Only `interface` is compiled with a graph. The rest is compiled ahead, in `precompiled/`.
"""
