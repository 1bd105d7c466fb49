"""Attention in float32 and float64, block by block, so that the scores never exist whole.

Only `interface` is compiled with a graph. The rest is compiled ahead, in `precompiled/`.
"""
