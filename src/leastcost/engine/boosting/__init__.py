"""Kernels for gradient boosting with symmetric trees."""
