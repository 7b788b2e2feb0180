"""The same answers as ``window.py``, tuned for speed."""
