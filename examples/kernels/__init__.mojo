"""The kernels of the Python examples."""
