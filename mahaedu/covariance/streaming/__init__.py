"""A mean and a covariance that follow a stream of rows. Start with ``window.py``."""
