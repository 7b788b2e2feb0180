"""Real data goes in, and bad data or options are refused with the cause."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.spatial.distance import cdist

import mahaedu as me
from tests.support.matching import check, study_of

COVARIATES = ["age", "income", "region", "married"]


@pytest.fixture
def data():
    rng, n = np.random.default_rng(0), 80
    columns = {
        "treat": (np.arange(n) % 3 == 0) * 1,
        "age": rng.integers(18, 70, n),
        "income": rng.lognormal(10, 1, n),
        "region": rng.choice(["north", "south", "west"], n),
        "married": rng.integers(0, 2, n),
    }
    return pd.DataFrame(columns, index=pd.Index(1000 - np.arange(n), name="id"))


def make(data, **options):
    return me.Study(data, **{"treatment": "treat", "covariates": COVARIATES} | options)


@pytest.mark.parametrize(
    "types",
    [
        {"treat": bool, "married": bool},
        {"treat": "boolean", "married": "boolean", "age": "Int64", "income": "Float64"},
        {"treat": "category", "region": "category", "married": "category"},
        {"treat": float, "region": "string", "age": "uint8"},
        object,
    ],
)
def test_column_types_change_nothing(data, types):
    options = {"score_caliper": 1, "covariate_calipers": {"age": 9}, "exact": "married"}
    got, want = (make(table).nearest(**options).pairs for table in (data.astype(types), data))
    pd.testing.assert_frame_equal(got, want)


def test_dates_are_counted_in_days(data):
    dated = data.assign(age=pd.Timestamp("2020-01-01", tz="UTC") + pd.to_timedelta(data.age, "D"))
    got, want = (make(table).nearest(covariate_calipers={"age": 3}) for table in (dated, data))
    pd.testing.assert_frame_equal(got.pairs, want.pairs)


@pytest.mark.parametrize("dtype", ["int64", "Int64", object])
def test_long_identifiers_stay_distinct(dtype):
    family = pd.Series([0, 1, 1, 0]).add(10**17).astype(dtype)
    design = study_of([0, 9], [1, 8], family=family).nearest(exact="family")
    assert list(design.pairs.control) == [3, 2]


def test_any_two_labels_and_any_index(data):
    labelled = data.assign(treat=np.where(data.treat, "course", "none"))
    labelled = labelled.set_index(labelled.region.rename("area"), append=True)
    design = make(labelled, treated="course").nearest()
    assert design.weights.index.equals(labelled.index)
    assert [label[0] for label in design.pairs.control] == list(make(data).nearest().pairs.control)


@pytest.mark.parametrize(
    "options",
    [
        {"covariance": "sample"},
        {"covariance": "pooled"},
        {"covariance": "ledoit_wolf"},
        *({"distance": name} for name in ("rank_mahalanobis", "euclidean", "scaled_euclidean")),
        {"distance": "logit"},
    ],
)
def test_the_reference_level_changes_nothing(data, options):
    recoded = data.assign(region=pd.Categorical(data.region, ["west", "unused", "south", "north"]))
    np.testing.assert_allclose(
        make(recoded).distances(**options), make(data).distances(**options), atol=1e-10
    )


@pytest.mark.parametrize("name", ["sample", "mcd", "ledoit_wolf"])
def test_a_covariance_by_name_equals_the_same_one_given(data, name):
    study, on = make(data), ["age", "income"]
    estimate = getattr(me.covariance, name)(data[on])
    arms = data.loc[study.treated, on], data.loc[~study.treated, on]
    want = cdist(*arms, "mahalanobis", VI=np.linalg.inv(estimate.matrix))
    reordered = estimate.matrix.iloc[::-1, ::-1]
    for given in (name, estimate, reordered, estimate.matrix.to_numpy(), me.Metric(estimate)):
        np.testing.assert_allclose(study.distances(covariance=given, on=on), want, atol=1e-9)
        check(study.optimal(covariance=given, on=on))


def test_the_score_is_that_of_statsmodels(data):
    fit = smf.logit("treat ~ " + " + ".join(COVARIATES), data).fit(disp=False)
    np.testing.assert_allclose(make(data).score, fit.predict(), atol=1e-9)
    assert make(data).coefficients["region[west]"] == pytest.approx(fit.params["region[T.west]"])


def test_arms_that_barely_overlap_are_not_called_separated():
    study = study_of([-0.001, *np.linspace(1, 50, 200)], [0.001, *np.linspace(-50, -1, 200)])
    residual = study.treated - study.score
    np.testing.assert_allclose([residual.sum(), residual @ study.data.x0], 0, atol=1e-9)


def test_a_score_can_be_brought(data):
    score = make(data).score
    for given in (score.iloc[::-1], score.to_numpy(), "own"):
        study = make(data.assign(own=score), covariates=["age"], score=given)
        assert not study.score_is_estimated
        assert study.subclassify(3).sets.equals(make(data).subclassify(3).sets)


def test_the_outcome_is_not_read_and_later_edits_change_nothing(data):
    table = data.assign(outcome=[[None]] * len(data))
    study = make(table)
    table.loc[:, "age"] = 0
    assert study.nearest().pairs.equals(make(data).nearest().pairs)


def holed(column, value):
    return lambda d: d.assign(**{column: d[column].astype(object).where(d.index != 998, value)})


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (holed("income", np.nan), {}, "missing values.*income.*998"),
        (holed("income", np.inf), {}, "infinite values.*income.*998"),
        (holed("region", None), {}, "missing values.*region.*998"),
        (holed("region", " "), {}, "missing values.*region.*998"),
        (holed("treat", pd.NA), {}, "missing values.*treat.*998"),
        (holed("region", "North "), {}, "both 'North ' and 'north'"),
        (holed("income", "n/a"), {}, "income holds numbers as text.*'n/a'"),
        (holed("married", "?"), {}, r"married holds numbers.*'\?'"),
        (lambda d: d.assign(age=d.age.astype(str) + ",5"), {}, "age holds numbers as text"),
        (holed("income", 1e200), {}, "income is too large"),
        (lambda d: d.assign(region=[["north"]] * 80), {}, "region must hold one"),
        (holed("treat", 2), {}, "two values, but has 0, 1, 2"),
        (lambda d: d.assign(treat=1), {}, "One arm is empty"),
        (lambda d: d.assign(treat=d.treat + 1), {}, "treated=2"),
        (lambda d: d, {"treated": "yes"}, "'yes' is not a value"),
        (lambda d: d.rename(index={998: 999}), {}, "index repeats the labels 999"),
        (lambda d: pd.concat([d, d.age], axis=1), {}, "2 columns named 'age'"),
        (lambda d: d, {"covariates": ["Incme"]}, "Did you mean 'income'"),
        (lambda d: d, {"covariates": ["age", "age"]}, "twice"),
        (lambda d: d, {"covariates": ["age", "treat"]}, "cannot be a covariate"),
        (lambda d: d, {"covariates": []}, "at least one"),
        (lambda d: d, {"score": "married"}, "strictly between 0 and 1"),
        (lambda d: d, {"score": [0.5]}, "each of the 80 rows"),
        (lambda d: d, {"score": pd.Series([0.5] * 80)}, "different row labels"),
        (lambda d: d.iloc[:0], {}, "no rows"),
        (lambda d: d.to_numpy(), {}, "DataFrame"),
    ],
)
def test_bad_data(data, change, options, message):
    with pytest.raises(ValueError, match=message):
        make(change(data), **options)


@pytest.mark.parametrize(
    ("columns", "distance", "message"),
    [
        (lambda d: {"income": 12 * d.age + 3}, "mahalanobis", "income = 12.*age.*on="),
        (lambda d: {"income": 5}, "scaled_euclidean", "income"),
        (lambda d: {"region": "north"}, "mahalanobis", "region"),
        (lambda d: {"age": d.age + 100 * d.treat}, "logit", "perfect separation.*age"),
        (
            lambda d: {"region": d.region.mask(d.index == 998, "zone")},
            "logit",
            r"of region\[zone\] ",
        ),
    ],
)
def test_bad_covariates(data, columns, distance, message):
    with pytest.raises(ValueError, match=message):
        make(data.assign(**columns(data))).nearest(distance=distance)


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("nearest", {"distance": "manhattan"}, 'choose from "mahalanobis"'),
        ("nearest", {"covariance": "robust"}, "or give a matrix"),
        ("nearest", {"covariance": np.eye(2)}, r"each of age, income, region\[south\]"),
        ("nearest", {"covariance": "mcd"}, "married.*on=.*exact="),
        ("nearest", {"distance": "logit", "covariance": "pooled"}, "takes no covariance"),
        ("nearest", {"distance": "logit", "on": ["age"]}, "takes no on="),
        ("nearest", {"on": ["treat"]}, "not among the covariates"),
        ("nearest", {"on": []}, "on is empty"),
        ("nearest", {"estimand": "ATE"}, "cannot estimate the ATE"),
        ("optimal", {"estimand": "ATE"}, "cannot estimate the ATE"),
        ("full", {"estimand": "ATO"}, "Unknown estimand"),
        ("nearest", {"ratio": 0}, "ratio must be a whole number"),
        ("optimal", {"ratio": 1.5}, "ratio must be a whole number"),
        ("nearest", {"replace": "no"}, "True or False"),
        ("nearest", {"order": "best"}, "Unknown order"),
        ("nearest", {"seed": -1}, "seed"),
        ("nearest", {"progress": True}, "takes a function"),
        ("nearest", {"tie_tolerance": 1e-5}, "needs replace=True"),
        ("nearest", {"caliper": -1}, "caliper must be a number"),
        ("full", {"score_caliper": np.nan}, "score_caliper must be a number"),
        ("nearest", {"covariate_calipers": 2}, "takes a dict"),
        ("nearest", {"covariate_calipers": {"region": 1}}, "Use exact="),
        ("nearest", {"exact": ["sex"]}, "exact names 'sex'"),
        ("nearest", {"exact": ["treat"]}, "always differ"),
        ("coarsened", {"bins": {"region": 2}}, "cannot be cut"),
        ("coarsened", {"bins": {"age": ["old"]}}, "list of numbers"),
        ("coarsened", {"bins": {"age": 0}}, "number of bins for age"),
        ("coarsened", {"bins": [30]}, "or a dict"),
        ("subclassify", {"subclasses": 28}, "from 1 to 27"),
    ],
)
def test_bad_options(data, method, options, message):
    with pytest.raises(ValueError, match=message):
        getattr(make(data), method)(**options)


def test_a_redefined_column_is_read_afresh(data):
    study = make(data)
    for values in (data.age > 40, data.income > 20_000):
        study.data["block"] = values
        pairs = study.nearest(exact="block").pairs
        assert list(values[pairs.treated]) == list(values[pairs.control])


def test_a_changed_covariate_reaches_the_distance_and_the_score(data):
    study, changed = make(data), data.assign(income=np.log(data.income))
    study.nearest(score_caliper=1)
    study.data["income"] = changed.income
    pd.testing.assert_series_equal(study.score, make(changed).score)
    assert study.nearest().pairs.equals(make(changed).nearest().pairs)


def test_a_changed_treatment_is_refused(data):
    study = make(data)
    study.data["treat"] = 1 - data.treat
    with pytest.raises(ValueError, match=r"treat was changed.*new Study"):
        study.nearest()


@pytest.fixture
def with_blanks(data):
    data = data.astype({"treat": float, "age": float})
    data.loc[[1000, 999], "age"] = np.nan
    data.loc[[999, 995], "region"] = [None, "  "]
    data.loc[990, "treat"] = np.nan
    return data.assign(note=None)


def test_blanks_are_refused_with_a_remedy_that_works(with_blanks):
    with pytest.raises(ValueError, match=r'missing values.*missing="drop"'):
        make(with_blanks)
    complete = with_blanks.drop([1000, 999, 995, 990])
    assert make(with_blanks, missing="drop").optimal().pairs.equals(make(complete).optimal().pairs)


def test_the_dropped_are_accounted_for_by_arm_and_id(with_blanks):
    design = make(with_blanks, missing="drop").nearest()
    assert list(design.dropped.itertuples(name=None)) == [
        (1000, "treated", "missing age"),
        (999, "control", "missing age, region"),
        (995, "control", "missing region"),
        (990, "unknown", "missing treat"),
    ]
    assert design.study.dropped_data.equals(with_blanks.loc[design.dropped.index])
    assert sorted([*design.unmatched.index, *design.matched().index]) == sorted(with_blanks.index)
    assert "1 treated (1000); 2 control (999, 995); 1 of unknown arm (990)" in repr(design)
    assert "26 matched treated units of 27 (1 dropped" in design.population
    assert make(with_blanks.iloc[11:], missing="drop").dropped.empty


def test_a_score_that_is_brought_follows_the_dropped_rows(with_blanks):
    score = np.linspace(0.1, 0.9, 80)
    table = with_blanks.assign(own=score)
    for given in (score, table.own, "own"):
        study = make(table, score=given, missing="drop")
        np.testing.assert_allclose(study.score, table.own[study.index])


def test_dropping_every_row_is_refused(with_blanks):
    with pytest.raises(ValueError, match="note alone is missing in 80 of 80"):
        make(with_blanks, covariates=["age", "note"], missing="drop")


def test_dropping_a_whole_arm_is_refused(data):
    with pytest.raises(ValueError, match=r"leave an arm empty\. age alone is missing in 27"):
        make(data.assign(age=data.age.mask(data.treat == 1)), missing="drop")


def test_blanks_in_an_exact_column_have_a_remedy_that_works(data):
    data["site"] = [None, *["a"] * 79]
    with pytest.raises(ValueError, match=r"site \(row 1000\).*among its covariates"):
        make(data, missing="drop").nearest(exact="site")
    study = make(data, covariates=["age", "site"], missing="drop")
    assert len(study.nearest(exact="site", on="age").pairs) == 26
