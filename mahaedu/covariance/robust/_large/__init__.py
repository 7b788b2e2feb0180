"""The search of ``mcd.py``, tuned for long or wide tables."""
