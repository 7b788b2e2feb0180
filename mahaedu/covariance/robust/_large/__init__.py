"""The same answers as ``mcd.py``, tuned for speed."""
