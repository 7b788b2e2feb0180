"""A design and its balance as one self-contained HTML page."""

import base64
import warnings
from collections.abc import Iterator, Sequence
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
import pandas as pd

from mahaedu import __version__
from mahaedu.matching import Design
from mahaedu.matching.balance.left_out import compare_left_out
from mahaedu.matching.balance.terms import columns_of, is_date

from . import matching
from .matching.units import plane_columns

THRESHOLD = 0.1
#: A variance ratio is flagged above this, or below its reciprocal.
WIDEST_RATIO = 2
#: Two samples of one distribution, of sizes m and n, have eCDFs further apart than this times
#: √(1/m + 1/n) once in 20 times (Kolmogorov and Smirnov).
CHANCE_GAP = 1.36
MOST_TERMS = 300
MOST_NAMED = 10
#: A longer list of rows is folded away.
MOST_UNFOLDED = 50
#: How a page is known to be a report, which alone may be replaced.
SIGNATURE = '<meta name="generator" content="mahaedu'
DENOMINATORS = {
    "average": "the root mean of the two arms' variances before matching",
    "treated": "the SD of the treated before matching",
    "control": "the SD of the controls before matching",
    "weighted": "the root mean of the two arms' weighted sample variances at each stage",
}


class Illustration(NamedTuple):
    """A picture, as PNG in base 64, and what to look for in it."""

    title: str
    png: str
    caption: str


def write(
    design: Design,
    path: str | PathLike[str],
    *,
    title: str | None = None,
    terms: Sequence[str] = (),
    second_order: bool = False,
    denominator: str = "average",
) -> Path:
    """Write a page that says what the design is, who it leaves out and how well it balances.

    The page has no script, loads nothing and reads no outcome, so it can be filed or sent before
    the analysis begins. It flags a term whose mean, variance or whole distribution still differs
    between the arms. It names, by their index labels, all the rows that were dropped for blanks and
    all the unmatched ones that the estimand covers, and says how they differ from those kept.

    Parameters
    ----------
    path : str or Path
        Ends in ``.html``. An earlier report there is replaced, and any other file is refused.
    title : str, optional
    terms, second_order, denominator
        As in ``Design.balance``. Of more than 300 terms, the worst after matching are listed.

    Returns
    -------
    Path
        The file written.

    Examples
    --------
    >>> import tempfile, mahaedu as me
    >>> study = me.Study(me.datasets.nsw(), treatment="treat", covariates=["age", "marr"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     study.nearest().report(f"{folder}/design.html").name
    'design.html'
    """
    path = Path(path).expanduser()
    _check(path)
    options: dict[str, Any] = {
        "terms": terms,
        "second_order": second_order,
        "denominator": denominator,
    }
    table = design.balance(**options)
    sizes = design.effective_sample_size.clip(lower=1)
    ecdf_limit = max(THRESHOLD, CHANCE_GAP * float(np.sqrt((1 / sizes).sum())))
    excess = _excess(table, ecdf_limit)
    worst = excess.max(axis=1).sort_values(ascending=False, kind="stable")

    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {"fixed": _fixed, "amount": _amount, "date": _date}
    template = (files("mahaedu.plots") / "templates" / "report.html").read_text(encoding="utf-8")
    page = environment.from_string(template).render(
        title=title or f"Matched design for {design.study.treatment}",
        version=__version__,
        description=design.description,
        population=design.population,
        arms=list(_arms(design)),
        treatment=design.study.treatment,
        table=table[table.index.isin(worst.index[:MOST_TERMS])],
        terms=len(table),
        flags=excess > 1,
        flagged=list(worst.index[worst > 1]),
        most_named=MOST_NAMED,
        largest=table[["smd_before", "smd_after"]].abs().max(),
        threshold=THRESHOLD,
        widest_ratio=WIDEST_RATIO,
        ecdf_limit=ecdf_limit,
        dates={str(name) for name in columns_of(design) if is_date(design.study.data, name)},
        denominator=DENOMINATORS[denominator],
        figures=list(_figures(design, options)) if design.weights.any() else [],
        left_out=list(_left_out(design)),
        most_unfolded=MOST_UNFOLDED,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8")
    return path


def _check(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise ValueError(f"A report is a file whose name ends in .html, and {path} is not.")
    if path.exists():
        with path.open("rb") as old:
            start = old.read(1_000)
        if start and SIGNATURE.encode() not in start:
            raise ValueError(f"{path} exists and is not a report. Move it, or choose another name.")


def _excess(table: pd.DataFrame, ecdf_limit: float) -> pd.DataFrame:
    """Each measure of imbalance after matching, as a multiple of the value that is flagged."""
    ratio = table["variance_ratio_after"]
    with np.errstate(divide="ignore"):
        excess = {
            "smd": table["smd_after"].abs() / THRESHOLD,
            "ratio": np.abs(np.log(ratio)) / np.log(WIDEST_RATIO),
            # A 0/1 term has no variance ratio, and its mean says everything.
            "ecdf": table["ecdf_max_after"].where(ratio.notna()) / ecdf_limit,
        }
    return pd.DataFrame(excess).fillna(0)


def _arms(design: Design) -> Iterator[dict[str, Any]]:
    study, dropped = design.study, design.dropped["arm"].value_counts()
    for arm, rows in (("treated", study.treated), ("control", ~study.treated)):
        yield {
            "name": arm,
            "label": study.labels[arm],
            "size": int(rows.sum()) + int(dropped.get(arm, 0)),
            "dropped": int(dropped.get(arm, 0)),
            "matched": int((design.matches.weights[rows] > 0).sum()),
            "effective": design.effective_sample_size[arm],
        }


def _left_out(design: Design) -> Iterator[dict[str, Any]]:
    """For each arm, the rows dropped for blanks, and the unmatched ones that the estimand covers.

    Partners that nobody chose do not change whom the estimate is about, and are only counted.
    """
    unmatched = design.unmatched.iloc[design.study.n_dropped :]
    if design.estimand != "ATE":
        unmatched = unmatched[(unmatched["arm"] == "treated") == (design.estimand == "ATT")]
    for arm in ("treated", "control", "unknown"):
        for fate, table in (("dropped for blanks", design.dropped), ("not matched", unmatched)):
            rows = table[table["arm"] == arm]
            if len(rows):
                compared = compare_left_out(design, rows.index, arm)
                widest = compared["smd"].abs().fillna(0).nlargest(MOST_NAMED).index
                yield {
                    "arm": arm,
                    "fate": fate,
                    "count": len(rows),
                    "reasons": rows.groupby("reason").groups,
                    "compared": compared.loc[widest],
                    "more_terms": len(compared) > MOST_NAMED,
                }


def _figures(design: Design, options: dict[str, Any]) -> Iterator[Illustration]:
    yield _figure(
        "Love plot",
        matching.love(design, threshold=THRESHOLD, **options),
        "The size of each term's standardised mean difference. Good matching moves the solid "
        f"marks into the shaded band, below {THRESHOLD}.",
    )
    yield _figure(
        "Distributions",
        matching.distributions(design),
        "The covariates whose distributions differ most after matching. On the right, the two "
        "arms should look alike.",
    )
    if design.uses_score:
        yield _figure(
            "Overlap",
            matching.overlap(design),
            "The propensity score in each arm. Where one arm has units and the other has none, "
            "there is nobody to compare.",
        )
    if len(plane_columns(design)) == 2:
        yield _figure(
            "Matched units",
            matching.pairs(design),
            "The units on two of the covariates, unmatched ones hollow. Lines join partners, if "
            "the design has them. They may also differ on covariates that are not shown.",
        )
    if design.weights[design.weights > 0].nunique() > 1:
        yield _figure(
            "Weights",
            matching.weights(design),
            "The analysis weights of each arm. A tall, narrow peak means that a few units carry "
            "much of the estimate.",
        )


def _figure(title: str, picture: Any, caption: str) -> Illustration:
    with warnings.catch_warnings():
        # A letter that the plot's font lacks is still right in the page's tables.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        return Illustration(title, base64.b64encode(picture.png()).decode("ascii"), caption)


def _fixed(value: float, digits: int = 3) -> str:
    """A number with a true minus sign, and a dash where it is undefined."""
    if pd.isna(value):
        return "–"
    return f"{value:z,.{digits}f}".replace("-", "−").replace("inf", "∞")


def _amount(value: float, sd: float) -> str:
    """A number in a term's own units, to about a thousandth of that term's SD."""
    digits = 3 - int(np.floor(np.log10(sd))) if sd > 0 else 3
    if not -12 <= digits <= 8 and not pd.isna(value):
        return f"{value:.4g}".replace("-", "−")
    return _fixed(value, max(0, digits))


def _date(days: float) -> str:
    """The day in which a number of days from 1970 falls."""
    return "–" if pd.isna(days) else str(np.datetime64(int(np.floor(days + 1e-6)), "D"))
