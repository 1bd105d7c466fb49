"""Whole models: plans with their weights, which run and are saved without the compiler."""
