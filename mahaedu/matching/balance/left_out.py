"""How the units that a design leaves out differ from those that it keeps."""

from collections.abc import Hashable, Iterator

import numpy as np
import pandas as pd

from mahaedu.matching.matched import MatchedStudy
from mahaedu.matching.missing import blanks

from .terms import columns_of, is_numeric, read


def compare_left_out(design: MatchedStudy, labels: pd.Index, arm: str) -> pd.DataFrame:
    """Set the rows with these labels beside the matched rows of an arm, unweighted.

    ``arm`` is "treated", "control" or, for both, "unknown". A row that was dropped for a blank
    counts in the columns that it has.

    Returns
    -------
    DataFrame
        For each term, the means ``kept`` and ``left``, how many of those who left are ``known`` on
        it, its ``sd`` over both groups, and ``smd``, which is (left - kept) / sd.

    Examples
    --------
    >>> import mahaedu as me
    >>> data = pd.DataFrame({"treat": [1, 1, 1, 0, 0], "x": [0, 2, 10, 1, 3]})
    >>> design = me.Study(data, treatment="treat", covariates=["x"]).optimal()
    >>> compare_left_out(design, design.unmatched.index, "treated").round(2)
       kept  left  known    sd  smd
    x   1.0  10.0      1  5.29  1.7
    """
    study, names = design.study, columns_of(design)
    in_arm = (study.treated == (arm == "treated")) | (arm == "unknown")
    kept = study.data.loc[in_arm & (design.matches.weights > 0), names]
    sources = [
        table for table in (study.data, study.dropped_data) if table.index.isin(labels).any()
    ]
    rows = {}
    for name in names:
        # A column that was added to the study later is not among those of the dropped rows.
        left = [table.loc[table.index.isin(labels), name] for table in sources if name in table]
        parts = [part for part in (kept[name], *(x[~blanks(x)] for x in left)) if len(part)]
        if not parts:
            continue
        both = pd.concat(parts, ignore_index=True)
        for term, values in _terms(both, name):
            stayed, went, sd = values[: len(kept)], values[len(kept) :], values.std()
            gap = went.mean() - stayed.mean()
            rows[term] = stayed.mean(), went.mean(), len(went), sd, gap / sd if sd > 0 else np.nan
    columns = ["kept", "left", "known", "sd", "smd"]
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=columns)


def _terms(column: pd.Series, name: Hashable) -> Iterator[tuple[str, pd.Series]]:
    """A numeric column as it is, and a categorical one as a 0/1 column for each level."""
    values = read(column.to_frame(name), name)
    if is_numeric(values):
        yield str(name), values.astype(float)
    else:
        for level in values.cat.categories:
            yield f"{name}[{level}]", (values == level).astype(float)
