"""The answers of `methods`, for problems too large for a matrix of all distances.

Nothing here is needed to understand matching. The tests check each part against the plain
algorithm, and `thresholds` says when each is used.
"""
