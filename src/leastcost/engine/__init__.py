"""Numba kernels: arrays in, arrays out. Callers check their input; kernels trust it."""
