"""A question's ``given`` data as Python source, from which a student gets the same values."""

import keyword
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

import numpy as np

MAX_CHARACTERS = 1_000_000


def as_source(values: Mapping[str, Any]) -> str:
    """Python source that gives each name its value, on a line of its own.

    >>> print(as_source({"d": (3, float("nan")), "rho": 0.5}))
    import numpy as np
    <BLANKLINE>
    d = np.array([3, np.nan])
    rho = 0.5
    """
    lines = []
    for name, value in values.items():
        if not (isinstance(name, str) and name.isidentifier()) or keyword.iskeyword(name):
            raise ValueError(f"given needs names that Python allows, such as lakes, not {name!r}.")
        try:
            # Every entry takes at least three characters, so a huge table is refused at once.
            fits = 3 * int(getattr(value, "size", 0)) <= MAX_CHARACTERS
            lines.append(f"{name} = {_literal(value)}" if fits else "")
        except TypeError as error:
            raise ValueError(f"The student cannot be given {name}, which has {error}.") from None
        if not fits or sum(map(len, lines)) > MAX_CHARACTERS:
            raise ValueError(
                f"With {name}, given has more than {MAX_CHARACTERS:,} characters as code. Give "
                "fewer rows, round the numbers, or link to a CSV file."
            )
    body = "\n".join(lines)
    modules = {"np.": "import numpy as np\n", "pd.": "import pandas as pd\n"}
    imports = "".join(line for use, line in modules.items() if use in body)
    return f"{imports}\n{body}".strip()


def _literal(value: Any) -> str:
    if hasattr(value, "columns"):
        if not value.columns.is_unique:
            raise TypeError("two columns with one name")
        columns = (f"{_entry(name)}: {_column(value[name])}" for name in value.columns)
        return f"pd.DataFrame({{{', '.join(columns)}}}{_index(value.index)})"
    if hasattr(value, "to_frame") and hasattr(value, "index") and _index(value.index):
        return f"pd.Series({_column(value)}{_index(value.index)})"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_entry(key)}: {_literal(value[key])}" for key in value) + "}"
    value = _listed(value)
    if not isinstance(value, list):
        return _entry(value)
    is_ragged = len({len(row) if isinstance(row, list) else None for row in value}) > 1
    return _entry(value) if is_ragged else f"np.array({_entry(value)})"


def _column(column: Any) -> str:
    """Categories keep their order, by which pandas sorts and compares them."""
    entries = _entry(column.tolist())
    if not getattr(column.dtype, "ordered", False):
        return entries
    return f"pd.Categorical({entries}, {_entry(column.dtype.categories.tolist())}, ordered=True)"


def _index(index: Any) -> str:
    labels = _entry(index.tolist())
    if index.nlevels > 1:
        return f", index=pd.MultiIndex.from_tuples({labels}, names={_entry(list(index.names))})"
    if index.name is not None:
        return f", index=pd.Index({labels}, name={_entry(index.name)})"
    return "" if index.tolist() == list(range(len(index))) else f", index={labels}"


def _listed(value: Any) -> Any:
    """Nested lists in place of arrays and other sequences."""
    if getattr(getattr(value, "dtype", None), "kind", "") == "M":
        value = np.asarray(value).astype("datetime64[us]")
    if hasattr(value, "tolist"):
        value = value.tolist()
    return list(map(_listed, value)) if isinstance(value, list | tuple | range) else value


def _entry(value: Any) -> str:
    if isinstance(value, np.generic):
        value = _listed(value)
    if value is None or isinstance(value, str | int):
        return repr(value)
    if isinstance(value, list | tuple):
        entries = ", ".join(map(_entry, value))
        return f"[{entries}]" if isinstance(value, list) else f"({entries},)"
    if type(value).__name__ in ("NaTType", "NAType"):
        return "pd.NaT" if isinstance(value, date) else "np.nan"
    if isinstance(value, date):
        return f"pd.Timestamp({str(value).removesuffix(' 00:00:00')!r})"
    if isinstance(value, timedelta):
        return f"pd.Timedelta({str(value)!r})"
    if not hasattr(value, "__float__"):
        raise TypeError(f"a {type(value).__name__} in it. Use numbers, text and dates")
    return repr(float(value)).replace("inf", "np.inf").replace("nan", "np.nan")
