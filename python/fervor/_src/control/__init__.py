"""Branches and loops that stay in the plan."""
