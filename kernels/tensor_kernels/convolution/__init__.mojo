"""Convolutions of float32 and float64, with fused epilogues.

Only `interface` and `packing` are compiled with a graph. The rest is compiled ahead, in `precompiled/`.
"""
