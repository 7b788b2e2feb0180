"""From a design and an outcome to an effect, with an interval that suits the design.

`analysis` is the way in. The estimate is in `correction`, and its default variance in
`abadie_imbens`. The textbook variances of the plain estimator are in `abadie_imbens` (matching
with replacement), `regression` (pairs) and `strata`. `binary` makes the intervals for risks.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
