"""Tensors that are split over a mesh, and ranks that talk through MPI."""
