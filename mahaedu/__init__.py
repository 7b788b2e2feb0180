"""Mahalanobis distance: its geometry, matching for causal inference, and anomaly detection.

One idea carries the library: Mahalanobis distance is ordinary distance after whitening.

Names load on first use, so ``import mahaedu`` is quick. ``__init__.pyi`` lists them.
"""

import lazy_loader

__version__ = "0.4.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
