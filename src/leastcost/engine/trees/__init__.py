"""Kernels for trees with exact thresholds, any number of branches and fractional rows."""
