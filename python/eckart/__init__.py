"""Least squares, SVD and PCA that are fast, checked, and say how many digits to trust."""

from eckart._native import __version__

__all__ = ["__version__"]
