"""The minimum covariance determinant (MCD). Start with ``mcd.py``."""
