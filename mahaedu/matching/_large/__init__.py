"""The same answers as ``methods``, without the matrix of all distances."""
