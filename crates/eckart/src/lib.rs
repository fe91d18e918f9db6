//! Least squares, SVD and PCA that are fast, checked, and say how many digits to trust.
