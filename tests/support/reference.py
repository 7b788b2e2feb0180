"""Stored answers of R and scikit-learn on fixed data.

``tests/reference`` holds the cases on this project's own synthetic data. Set
``MAHAEDU_REFERENCE`` to a folder of the same layout to run cases on other data too.
"""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

FOLDER = Path(os.environ.get("MAHAEDU_REFERENCE") or Path(__file__).parents[1] / "reference")


def cases(topic):
    """The cases of one topic as pytest parameters."""
    path = FOLDER / "expected" / f"{topic}.json"
    found = json.loads(path.read_text(encoding="utf-8"))["cases"]
    return [pytest.param(case, id=case["id"]) for case in found]


def data(case):
    return pd.read_csv(FOLDER / case["data"])


def assert_close(got, want, case):
    """Hold ``|got - want| <= tolerance * max(1, |want|)``; a null is an undefined value."""
    got, want = np.array(got, dtype=float), np.array(want, dtype=float)
    assert got.shape == want.shape
    scale = np.fmax(1, np.abs(want))
    np.testing.assert_allclose(got / scale, want / scale, rtol=0, atol=case["tolerance"])
