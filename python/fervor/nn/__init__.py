"""Layers, losses, optimisers and checkpoints. docs/training.md is the guide."""
