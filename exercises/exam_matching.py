"""Questions on chapters 6 to 9 for the sample exams. No page of the book shows them."""

import math
from fractions import Fraction
from functools import partial
from itertools import permutations

import numpy as np

from mahaedu.practice import Draw, Mistake, Part, Question, ask, define, table, tex

exam = partial(define, counts=False)


@exam("exam-who-chose", "Who chose the course", chapter=6, section="Two outcomes for every person")
def who_chose(draw: Draw) -> Question:
    share, control = draw.choice([10, 20, 25, 30, 40]), draw.integer(50, 70)
    att, atc, bias = draw.integer(4, 12), draw.integer(1, 8), draw.nonzero(12)
    raw, ate = att + bias, (share * att + (100 - share) * atc) / 100
    return ask.question(
        f"""
        In a simulated school, {share}% of the pupils choose a revision course. Their mean mark is
        {control + raw}, and that of the other pupils is {control}. The simulation knows both
        potential outcomes, and so we know that the ATT is {att} and the ATC is {atc}.
        """,
        ask.number(
            "What is the selection bias in the raw difference of the means?",
            bias,
            mistakes=[
                Mistake("raw-difference", raw, "Part of the raw difference is a real effect."),
                Mistake("sign-reversed", -bias, "Subtract the effect from the raw difference."),
                Mistake("atc-for-att", raw - atc, "Only the treated took the course."),
            ],
        ),
        ask.number(
            "What is the ATE?",
            ate,
            mistakes=[
                Mistake("plain-average", (att + atc) / 2, "The arms are not of equal size."),
                Mistake("weights-swapped", att + atc - ate, "The ATT goes with the treated."),
            ],
        ),
        hints=["What would the treated have averaged without the course?"],
        solution=rf"""
        Without the course the treated would average ${control + raw} - {att} = {control + bias}$,
        so the selection bias is ${control + bias} - {control} = {bias}$. The ATE weights each arm
        by its share: ${share / 100} \times {att} + {1 - share / 100:g} \times {atc} = {tex(ate)}$.
        """,
    )


@exam("exam-the-lost-stratum", "The lost stratum", chapter=6, section="Comparing within strata")
def the_lost_stratum(draw: Draw) -> Question:
    first = 10 * draw.integer(1, 9)
    treated, controls = np.array([first, 100 - first]), 20 * draw.integer(1, 9, size=2)
    effects, sizes = np.array(draw.sample(range(2, 16), 2)), treated + controls
    att, ate = treated @ effects / 100, sizes @ effects / sizes.sum()
    columns = {"Stratum": ["Young", "Old"], "Treated": treated, "Controls": controls}
    return ask.question(
        f"A study has two strata. Its stratified estimate of the ATT is {att:g}. Among the young, "
        f"the mean outcome of the treated exceeds that of the controls by {effects[0]}."
        + table(columns),
        ask.number(
            "What is that difference among the old?",
            effects[1],
            mistakes=[
                Mistake("plain-average", 2 * att - effects[0], "The strata differ in weight."),
                Mistake(
                    "ate-weights",
                    (att * sizes.sum() - sizes[0] * effects[0]) / sizes[1],
                    "For the ATT, weight each stratum by its treated units alone.",
                ),
            ],
        ),
        ask.number(
            "What is the stratified estimate of the ATE?",
            ate,
            follow=f"({sizes[0] * effects[0]} + {sizes[1]}*a)/{sizes.sum()}",
            mistakes=[
                Mistake("plain-average", effects.mean(), "The strata differ in size."),
                Mistake("att-weights", att, "That is the ATT. Count the controls too."),
                Mistake(
                    "atc-weights",
                    controls @ effects / controls.sum(),
                    "That is the ATC. Count the treated too.",
                ),
            ],
        ),
        hints=["The estimand decides whose numbers weight the strata."],
        solution=rf"""
        The ATT weights the strata by their treated units, so the difference among the old is
        $(100 \times {att:g} - {first} \times {effects[0]})/{100 - first} = {effects[1]}$. The ATE
        weights them by all their units:
        $({sizes[0]} \times {effects[0]} + {sizes[1]} \times {effects[1]})/{sizes.sum()}
        = {tex(ate)}$.
        """,
    )


def _correction(draw: Draw, plain: float) -> tuple[Part, str]:
    """A part that corrects the estimate of part (a), and its working."""
    gap, slope = draw.choice([0.5, 1.5, 2, 2.5, 3]), draw.nonzero(8) / 2
    older, bias = draw.choice([1, -1]), gap * slope
    corrected = plain - older * bias
    draw.require(abs(corrected) > 0.2 and abs(slope) != 1)
    part = ask.number(
        f"The treated are on average {gap} years {'older' if older > 0 else 'younger'} than their "
        f"matches. Among controls, the outcome {'rises' if slope > 0 else 'falls'} by "
        f"{abs(slope):g} for each year of age. What is the bias-corrected estimate?",
        corrected,
        follow=f"a - ({older * bias:g})",
        mistakes=[
            Mistake(
                "sign-reversed", plain + older * bias, "Subtract what the gap in age explains."
            ),
            Mistake("gave-the-bias", older * bias, "That is the bias. Take it from the estimate."),
        ],
    )
    working = (
        rf"The gap in age explains $({slope:g}) \times ({older * gap:g}) = {older * bias:g}$ of "
        f"that, which leaves ${tex(corrected)}$."
    )
    return part, working


def _distances(draw: Draw) -> tuple[np.ndarray, np.ndarray, np.ndarray, str]:
    """Distances from two treated units to four controls, each arm's outcomes, and their table."""
    D = np.reshape(draw.sample(range(2, 25), 8), (2, 4)) / 10
    treated, controls = draw.integer(25, 40, size=2), np.array(draw.sample(range(10, 28), 4))
    columns = {"Control": ["C1", "C2", "C3", "C4"], "$D$ to T1": D[0], "$D$ to T2": D[1]}
    text = f"The treated units T1 and T2 have the outcomes {treated[0]} and {treated[1]}."
    return D, treated, controls, text + table(columns | {"Outcome": controls})


@exam(
    "exam-controls-reused",
    "Controls that are reused",
    chapter=7,
    section="May a control be used twice?",
)
def controls_reused(draw: Draw) -> Question:
    uses, outcomes = (
        np.array(draw.shuffled([0, 1, 3, draw.choice([4, 6])])),
        draw.sample(range(10, 28), 4),
    )
    mean, count, total = draw.integer(25, 40), uses.sum(), uses @ outcomes
    plain = mean - total / count
    correction, working = _correction(draw, plain)
    return ask.question(
        f"Each treated unit is matched to one control, with replacement. The mean outcome of the "
        f"treated is {mean}."
        + table({"Control": ["C1", "C2", "C3", "C4"], "Times used": uses, "Outcome": outcomes}),
        ask.number(
            "What is the plain estimate of the ATT?",
            plain,
            mistakes=[
                Mistake(
                    "ignored-reuse",
                    mean - (uses > 0) @ np.array(outcomes) / 3,
                    "A control counts as often as it is used.",
                ),
                Mistake("raw-difference", mean - np.mean(outcomes), "That ignores the matching."),
            ],
        ),
        correction,
        hints=["The times used add up to the number of treated units."],
        solution=f"""
        There are {count} treated units. Counted as often as they are used, the controls' outcomes
        add up to {total}. The plain estimate is ${mean} - {total}/{count} = {tex(plain)}$.
        {working}
        """,
    )


@exam("exam-two-neighbours", "Two neighbours each", chapter=7, section="Why only one neighbour?")
def two_neighbours(draw: Draw) -> Question:
    D, treated, controls, text = _distances(draw)
    nearest = np.argsort(D, axis=1)[:, :2]
    matched = controls[nearest].mean(axis=1)
    plain = (treated - matched).mean()
    correction, working = _correction(draw, plain)
    (i, j), (k, m) = nearest + 1
    return ask.question(
        f"Each treated unit is matched to its two nearest controls, with replacement. {text}",
        ask.number(
            "What is the plain estimate of the ATT?",
            plain,
            mistakes=[
                Mistake(
                    "one-neighbour",
                    (treated - controls[nearest[:, 0]]).mean(),
                    "Average the outcomes of two controls for each treated unit.",
                ),
                Mistake(
                    "raw-difference", treated.mean() - controls.mean(), "That ignores the matching."
                ),
            ],
        ),
        correction,
        hints=["A control may serve both treated units."],
        solution=f"""
        T1 gets C{i} and C{j}, whose mean is {matched[0]:g}. T2 gets C{k} and C{m}, whose mean is
        {matched[1]:g}. The plain estimate is
        ${treated.mean():g} - {matched.mean():g} = {tex(plain)}$. {working}
        """,
    )


@exam("exam-one-favourite", "Two designs", chapter=7, section="Who chooses first?")
def one_favourite(draw: Draw) -> Question:
    D, treated, controls, text = _distances(draw)
    best, runner_up = sorted(permutations(range(4), 2), key=lambda j: D[[0, 1], j].sum())[:2]
    least, favourite = D[[0, 1], best].sum(), D[0].argmin()
    draw.require(favourite == D[1].argmin() and D[[0, 1], runner_up].sum() > least + 0.05)
    next_best = np.argsort(D[1 - D[:, favourite].argmin()])[1]
    reused, optimal, greedy = (
        treated.mean() - controls[list(used)].mean()
        for used in ([favourite], best, [favourite, next_best])
    )
    return ask.question(
        f"Each treated unit is matched to one control. {text}",
        ask.number(
            "What is the plain estimate of the ATT, if the matching is with replacement?",
            reused,
            mistakes=[
                Mistake("no-replacement", greedy, "With replacement, a control may serve twice."),
                Mistake(
                    "raw-difference", treated.mean() - controls.mean(), "That ignores the matching."
                ),
            ],
        ),
        ask.number(
            "What is it under optimal matching without replacement?",
            optimal,
            mistakes=[
                Mistake("greedy", greedy, "Taking the closest pair first misses the least total."),
                Mistake("control-reused", reused, "No control may serve twice."),
            ],
        ),
        hints=["Optimal matching makes the sum of the two distances as small as it can be."],
        solution=f"""
        C{favourite + 1} is nearest to both, so with replacement the estimate is
        ${treated.mean():g} - {controls[favourite]} = {reused:g}$. Without it, the least total is
        {least:g}, from T1 with C{best[0] + 1} and T2 with C{best[1] + 1}. The estimate is then
        ${treated.mean():g} - {controls[list(best)].mean():g} = {optimal:g}$.
        """,
    )


def _score(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))


@exam("exam-edge-of-the-caliper", "A score caliper", chapter=8, section="Two distances, two aims")
def edge_of_the_caliper(draw: Draw) -> Question:
    e, sd = draw.integer(10, 40) / 100, draw.integer(12, 20) / 10
    width, logit = draw.choice([0.2, 0.25, 0.5]), math.log(e / (1 - e))
    highest, replace = _score(logit + width * sd), draw.choice([True, False])
    matched = "The treated units that have a close control."
    overlap = "An overlap population, of the kinds of unit that are common in both arms."
    dropped = (
        "The matching is with replacement, and some treated units have no control in the caliper."
        if replace
        else "The matching is without replacement, and many treated units are dropped because "
        "the controls in their calipers have been taken."
    )
    return ask.question(
        f"""
        A treated unit has the propensity score {e}. Over all the units, the logit of the score has
        an SD of {sd}. A caliper allows partners' logits to differ by at most {width} SDs.
        """,
        ask.number(
            "What is the treated unit's logit?",
            logit,
            mistakes=[
                Mistake("no-logarithm", e / (1 - e), "Those are the odds. Take their logarithm."),
                Mistake("base-ten", logit / math.log(10), "Use the natural logarithm."),
                Mistake("upside-down", -logit, "The odds are $e/(1 - e)$."),
            ],
            weight=2,
        ),
        ask.number(
            "What is the highest propensity score that its partner may have?",
            highest,
            follow=f"1/(1 + exp(-a - {width * sd:g}))",
            mistakes=[
                Mistake("gave-the-logit", logit + width * sd, "Turn that logit into a score."),
                Mistake("caliper-on-the-score", e + width * sd, "The caliper is on the logit."),
                Mistake("sd-ignored", _score(logit + width), "The caliper is given in SDs."),
            ],
            weight=2,
        ),
        ask.choice(
            f"{dropped} Whose average effect does the study estimate?",
            matched if replace else overlap,
            mistakes=[
                Mistake(
                    "replacement-overlooked",
                    overlap if replace else matched,
                    "Ask whether a treated unit that has a close control can still be dropped.",
                ),
                Mistake("still-att", "All the treated units.", "Some of them have been dropped."),
                Mistake("ate", "All the units.", "Partners were sought for the treated alone."),
            ],
        ),
        hints=["Change the caliper from SDs to logits, and add it to the unit's own logit."],
        solution=rf"""
        The logit is $\ln({e}/{1 - e:g}) = {tex(logit)}$. A partner's may be higher by
        ${width} \times {sd} = {width * sd:g}$, which gives ${tex(logit + width * sd)}$, or a score
        of ${tex(highest)}$. The effect is for {(matched if replace else overlap).lower()}
        """,
    )


@exam("exam-a-score-model", "A model for the score", chapter=8, section="The propensity score")
def a_score_model(draw: Draw) -> Question:
    base, slopes = (
        draw.integer(20, 35) / 10,
        np.array([draw.integer(2, 5) / 100, draw.integer(4, 9) / 10]),
    )
    treated = np.array([5 * draw.integer(5, 10), draw.integer(0, 2)])
    control = treated + np.array([5 * draw.nonzero(2), 1])
    sd, logit = draw.choice([0.8, 1.2, 1.25, 1.5, 1.6]), slopes @ treated - base
    gap = abs(slopes @ (treated - control))
    draw.require(gap > 0.05 and abs(logit) > 0.05)
    return ask.question(
        rf"""
        A model gives the logit of the propensity score as
        $-{base} + {slopes[0]} \times \text{{age}} + {slopes[1]} \times \text{{visits}}$. Over all
        the units, the logit has an SD of {sd}. For age and visits, a treated unit has
        ${tex(treated)}$ and a control has ${tex(control)}$.
        """,
        ask.number(
            "What is the treated unit's propensity score?",
            _score(logit),
            mistakes=[
                Mistake("gave-the-logit", logit, "Turn that logit into a probability."),
                Mistake("gave-the-odds", math.exp(logit), "Turn those odds into a probability."),
                Mistake("sign-reversed", _score(-logit), "That is the chance of no treatment."),
            ],
        ),
        ask.number(
            "What is the narrowest score caliper, in SDs of the logit, that allows this pair?",
            gap / sd,
            mistakes=[
                Mistake("sd-ignored", gap, "That is the gap in logits. Give it in SDs."),
                Mistake("multiplied-by-sd", gap * sd, "Divide the gap by the SD."),
                Mistake(
                    "caliper-on-the-score",
                    abs(_score(logit) - _score(slopes @ control - base)) / sd,
                    "The caliper is on the logit.",
                ),
            ],
        ),
        hints=["Find both logits first."],
        solution=rf"""
        The treated unit's logit is ${logit:.2f}$, so its score is
        $1/(1 + \exp({-logit:.2f})) = {tex(_score(logit))}$. The control's logit is
        ${slopes @ control - base:.2f}$. The gap is ${gap:.2f}/{sd} = {tex(gap / sd)}$ SDs.
        """,
    )


@exam("exam-only-the-weights", "Only the weights", chapter=9, section="From sets to weights")
def only_the_weights(draw: Draw) -> Question:
    shared, heavy = draw.choice([2, 4, 5]), draw.integer(2, 5)
    counts = np.array([shared * draw.integer(2, 8), draw.integer(3, 12), draw.integer(2, 4)])
    weights = np.array([1 / shared, 1, heavy])
    treated, squares = round(counts @ weights), counts @ weights**2
    return ask.question(
        "A full matching gives its controls these weights for the ATT."
        + table({"Weight": weights, "Controls with that weight": counts}),
        ask.number(
            "How many treated units are there?",
            treated,
            mistakes=[
                Mistake("rows-counted", counts.sum(), "That is the number of controls."),
                Mistake(
                    "sets-counted",
                    counts[0] // shared + counts[1:].sum(),
                    "That is the number of sets. Some sets have several treated units.",
                ),
            ],
        ),
        ask.number(
            "What is the effective sample size of the controls?",
            treated**2 / squares,
            follow=f"a^2/{squares:g}",
            mistakes=[
                Mistake("rows-counted", counts.sum(), "Unequal weights are worth fewer rows."),
                Mistake("sum-not-squared", treated / squares, "Square the sum of the weights."),
                Mistake(
                    "each-weight-once",
                    weights.sum() ** 2 / (weights @ weights),
                    "Count each weight once for every control that has it.",
                ),
            ],
        ),
        hints=["What do the weights of the controls in one set add up to?"],
        solution=f"""
        In each set, the controls' weights add up to the number of treated units. Over all the sets
        they add up to {treated}. Their squares add up to {squares:g}, so the effective size is
        ${treated}^2/{squares:g} = {tex(treated**2 / squares)}$.
        """,
    )


@exam("exam-three-sets", "Three matched sets", chapter=9, section="From sets to weights")
def three_sets(draw: Draw) -> Question:
    treated = np.array([1, 1, draw.integer(2, 6)])
    controls = np.array([draw.choice([1, 2]), draw.choice([4, 5, 8, 10]), 1])
    effects, sizes = np.array(draw.sample(range(1, 13), 3)), treated + controls
    n, ate = sizes.sum(), sizes @ effects / sizes.sum()
    squares = (sizes**2 / controls).sum()
    columns = {"Set": list("ABC"), "Treated": treated, "Controls": controls, "Difference": effects}
    return ask.question(
        "A full matching has three sets. The last column is the mean outcome of a set's treated "
        "units minus that of its controls." + table(columns),
        ask.number(
            "What is the estimate of the ATE?",
            ate,
            mistakes=[
                Mistake("plain-average", effects.mean(), "The sets differ in size."),
                Mistake(
                    "att-weights",
                    Fraction(int(treated @ effects), int(treated.sum())),
                    "That is the ATT. Count the controls too.",
                ),
            ],
        ),
        ask.number(
            "What is the effective sample size of the controls, under the weights for the ATE?",
            n**2 / squares,
            mistakes=[
                Mistake("rows-counted", controls.sum(), "Unequal weights are worth fewer rows."),
                Mistake(
                    "att-weights",
                    treated.sum() ** 2 / (treated**2 / controls).sum(),
                    "Those are the weights for the ATT.",
                ),
                Mistake("sum-not-squared", n / squares, "Square the sum of the weights."),
            ],
        ),
        hints=["For the ATE, the controls of a set stand for all of its units."],
        solution=f"""
        The sets have ${tex(sizes)}$ units, so the ATE is ${sizes @ effects}/{n} = {tex(ate)}$.
        The weights of a control in the three sets are ${tex(sizes / controls)}$. Over all
        {controls.sum()} controls they add up to {n}, and their squares to {squares:g}. The
        effective size is ${n}^2/{squares:g} = {tex(n**2 / squares)}$.
        """,
    )
