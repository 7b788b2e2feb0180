"""Rows that come in groups: how far apart two groups are, and which group a new row belongs to."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
