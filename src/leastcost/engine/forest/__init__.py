"""Kernels for random forests on binned rows."""
