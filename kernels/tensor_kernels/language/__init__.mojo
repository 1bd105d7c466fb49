"""The kernels of language models: products with small weights, and attention over pages.

Each result is summed in one fixed order, so a token's bits do not depend on the rest of its batch.
"""
