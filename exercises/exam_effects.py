"""Questions on chapters 10 to 13 for the sample exams. No page of the book shows them."""

import math
from functools import partial

import numpy as np

from mahaedu.practice import Draw, Mistake, Question, ask, define, table, tex

exam = partial(define, counts=False)

SMD = "The standardised mean difference"


def _spreads(draw: Draw) -> tuple[int, int, int]:
    """The arms' SDs, and the whole number that is the root of the mean of their squares."""
    low, high, sd = draw.choice([(2, 14, 10), (7, 17, 13), (7, 23, 17), (3, 21, 15), (4, 28, 20)])
    first, second = draw.shuffled([low, high])
    return first, second, sd


@exam("exam-back-from-the-smd", "From an SMD to a gap", chapter=10, section=SMD)
def back_from_the_smd(draw: Draw) -> Question:
    (s1, s0, sd), before = _spreads(draw), draw.integer(6, 18) / 20
    left, later = draw.nonzero(20) / 10, s1 + draw.nonzero(1)
    gap = before * sd
    return ask.question(
        f"""
        Before matching, weekly hours of work have an SD of {s1} among the treated and {s0} among
        the controls. Their SMD is {before}.
        """,
        ask.number(
            "By how much does the mean of the treated exceed that of the controls?",
            gap,
            mistakes=[
                Mistake("averaged-sds", before * (s1 + s0) / 2, "Average the variances."),
                Mistake("variance-for-sd", before * sd**2, "Take the root of the mean variance."),
                Mistake("forgot-half", gap * math.sqrt(2), "Halve the sum of the variances."),
            ],
        ),
        ask.number(
            f"After matching, the mean of the treated minus that of the controls is ${left:g}$, "
            f"and the SD of the matched controls is {later}. What is the SMD now?",
            left / sd,
            follow=f"({left * before:g})/a",
            mistakes=[
                Mistake(
                    "denominator-changed",
                    left / math.sqrt((s1**2 + later**2) / 2),
                    "Keep the denominator that you had before matching.",
                ),
                Mistake("sign-reversed", -left / sd, "Subtract the controls from the treated."),
            ],
        ),
        hints=["Find the SMD's denominator. Does matching change it?"],
        solution=rf"""
        The denominator is $\sqrt{{({s1**2} + {s0**2})/2}} = {sd}$, so the gap is
        ${before} \times {sd} = {tex(gap)}$. The denominator stays fixed, so after matching the SMD
        is ${left:g}/{sd} = {tex(left / sd)}$.
        """,
    )


@exam("exam-close-enough", "A target for balance", chapter=10, section=SMD)
def close_enough(draw: Draw) -> Question:
    (s1, s0, sd), mean, gap = _spreads(draw), draw.integer(30, 48), draw.integer(4, 14)
    limit, later = draw.choice([0.05, 0.1, 0.15, 0.2, 0.25]), s1 + draw.nonzero(1)
    return ask.question(
        f"""
        Before matching, weekly hours of work have mean {mean} and SD {s1} among the treated, and
        mean {mean - gap} and SD {s0} among the controls.
        """,
        ask.number(
            "What is the SMD?",
            gap / sd,
            mistakes=[
                Mistake("averaged-sds", 2 * gap / (s1 + s0), "Average the variances."),
                Mistake("variance-for-sd", gap / sd**2, "Take the root of the mean variance."),
                Mistake("forgot-half", gap / sd / math.sqrt(2), "Halve the sum of the variances."),
            ],
        ),
        ask.number(
            f"After matching, the SD of the matched controls is {later}. What is the largest gap "
            f"between the means for which the SMD is now at most {limit}?",
            limit * sd,
            follow=f"{limit * gap:g}/a",
            mistakes=[
                Mistake(
                    "denominator-changed",
                    limit * math.sqrt((s1**2 + later**2) / 2),
                    "Keep the denominator that you had before matching.",
                ),
                Mistake("share-of-the-gap", limit * gap, "The limit is a share of an SD."),
            ],
        ),
        hints=["Find the SMD's denominator. Does matching change it?"],
        solution=rf"""
        The denominator is $\sqrt{{({s1**2} + {s0**2})/2}} = {sd}$, so the SMD is
        ${gap}/{sd} = {tex(gap / sd)}$. The denominator stays fixed, so the gap may be at most
        ${limit} \times {sd} = {tex(limit * sd)}$.
        """,
    )


@exam("exam-weighted-balance", "Balance with weights", chapter=10, section=SMD)
def weighted_balance(draw: Draw) -> Question:
    (s1, s0, sd), hours = _spreads(draw), np.array(draw.sample(range(30, 56), 3))
    weights = np.array(draw.shuffled(draw.choice([(1, 2, 7), (1, 3, 6), (2, 3, 5), (1, 4, 5)])))
    matched = weights @ hours / 10
    mean = round(matched) + draw.nonzero(4)
    smd = (mean - matched) / sd
    return ask.question(
        f"Before matching, weekly hours of work have an SD of {s1} among the treated and {s0} "
        f"among the controls. The treated have a mean of {mean}. All are matched, to these three "
        "controls." + table({"Control": ["C1", "C2", "C3"], "Hours": hours, "Weight": weights}),
        ask.number(
            "What mean of the controls belongs in the table of balance after matching?",
            matched,
            mistakes=[
                Mistake("weights-ignored", hours.mean(), "Count each control by its weight."),
                Mistake("divided-by-n", weights @ hours / 3, "Divide by the sum of the weights."),
            ],
        ),
        ask.number(
            "What is the SMD after matching?",
            smd,
            follow=f"({mean} - a)/{sd}",
            mistakes=[
                Mistake("sign-reversed", -smd, "Subtract the controls from the treated."),
                Mistake("averaged-sds", smd * sd * 2 / (s1 + s0), "Average the variances."),
                Mistake("not-standardised", smd * sd, "That is the gap in hours."),
            ],
        ),
        hints=["The means are weighted, but the SDs are those from before matching."],
        solution=rf"""
        The weighted mean is ${weights @ hours}/10 = {matched:g}$. The denominator is
        $\sqrt{{({s1**2} + {s0**2})/2}} = {sd}$, so the SMD is
        $({mean} - {matched:g})/{sd} = {tex(smd)}$.
        """,
    )


@exam("exam-a-larger-pool", "A larger pool", chapter=11, section="From distance to bias")
def a_larger_pool(draw: Draw) -> Question:
    p, factor = draw.integer(3, 8), draw.choice([10, 20, 50, 100])
    distance, slope = draw.integer(6, 18) / 10, draw.integer(2, 9)
    closer = distance * factor ** (-1 / p)
    return ask.question(
        f"""
        A study matches on {p} continuous covariates, and its pairs have a mean distance of
        {distance:g}. The expected outcome without treatment changes by at most {slope} for each
        unit of distance. You find a pool of similar controls that is {factor} times as large.
        """,
        ask.number(
            "What mean distance should you expect now?",
            closer,
            mistakes=[
                Mistake("dimension-ignored", distance / factor, "That holds for one covariate."),
                Mistake("root-n", distance / factor**0.5, "That is how a standard error shrinks."),
                Mistake("wrong-way", distance**2 / closer, "More controls bring closer matches."),
            ],
        ),
        ask.number(
            "At that distance, how large could the matching bias be?",
            slope * closer,
            follow=f"{slope}*a",
            mistakes=[
                Mistake("old-distance", slope * distance, "Use the new distance."),
                Mistake("distance-squared", slope * closer**2, "The bound uses $D$, not $D^2$."),
            ],
        ),
        hints=["How does the distance to the nearest control depend on the size of the pool?"],
        solution=rf"""
        The distance becomes ${distance:g} \times {factor}^{{-1/{p}}} = {tex(closer)}$. The bias is
        at most {slope} times that, which is ${tex(slope * closer)}$.
        """,
    )


@exam("exam-a-limit-on-bias", "A limit on the bias", chapter=11, section="From distance to bias")
def a_limit_on_bias(draw: Draw) -> Question:
    p, ratio = draw.integer(3, 6), draw.choice([1.5, 2, 2.5, 3, 4])
    closer, slope = draw.integer(4, 14) / 20, draw.integer(2, 9)
    distance, limit = closer * ratio, closer * slope
    return ask.question(
        f"""
        A study matches on {p} continuous covariates, and its pairs have a mean distance of
        {distance:g}. The expected outcome without treatment changes by at most {slope} for each
        unit of distance. You want to be sure that the matching bias is at most {limit:g}.
        """,
        ask.number(
            "What is the largest mean distance that ensures this?",
            closer,
            mistakes=[
                Mistake("multiplied-by-slope", limit * slope, "Divide the bias by the slope."),
                Mistake("distance-squared", closer**0.5, "The bound uses $D$, not $D^2$."),
            ],
        ),
        ask.number(
            "By what factor must the pool of controls grow, to reach that distance?",
            ratio**p,
            follow=f"({distance:g}/a)^{p}",
            mistakes=[
                Mistake("dimension-ignored", ratio, "That holds for one covariate."),
                Mistake("root-n", ratio**2, "That is how a standard error shrinks."),
                Mistake("root-for-power", ratio ** (1 / p), "Solve for the size of the pool."),
            ],
        ),
        hints=["How does the distance to the nearest control depend on the size of the pool?"],
        solution=f"""
        The distance must fall to ${limit:g}/{slope} = {closer:g}$, which is {ratio} times smaller.
        The pool must grow by a factor of ${ratio}^{p} = {tex(float(ratio**p))}$.
        """,
    )


@exam("exam-an-interval-with-reuse", "An interval", chapter=12, section="The price of reuse")
def an_interval_with_reuse(draw: Draw) -> Question:
    n1, uses = draw.choice([40, 50, 60, 80, 100]), np.array([1, 2, draw.integer(4, 6)])
    twice, often = draw.integer(4, 9), draw.integer(2, 3)
    counts = np.array([n1 - 2 * twice - uses[2] * often, twice, often])
    sigma, estimate, squares = draw.integer(3, 9), draw.integer(50, 95) / 10, counts @ uses**2
    se = sigma * math.sqrt(n1 + squares) / n1
    return ask.question(
        f"Each of {n1} treated units is matched to one control, with replacement. The estimate is "
        f"{estimate:g}. Among units with the same covariates and treatment, the outcome has an SD "
        f"of {sigma}." + table({"Times used": uses, "Controls": counts}),
        ask.number(
            "What is the sum of the squares of the controls' weights?",
            squares,
            mistakes=[
                Mistake("weights-summed", n1, "Square each weight before you add."),
                Mistake("each-weight-once", uses @ uses, "Several controls have each weight."),
            ],
        ),
        ask.number(
            "What is the standard error of the estimate?",
            se,
            follow=f"{sigma}*sqrt({n1} + a)/{n1}",
            mistakes=[
                Mistake("ignored-reuse", sigma * math.sqrt(2 / n1), "The pairs share controls."),
                Mistake("gave-the-variance", se**2, "That is the variance. Take its root."),
                Mistake("controls-only", sigma * squares**0.5 / n1, "The treated add noise too."),
            ],
        ),
        ask.number(
            "What is the upper end of the 95% interval?",
            estimate + 1.96 * se,
            follow=f"{estimate} + 1.96*b",
            mistakes=[
                Mistake("lower-end", estimate - 1.96 * se, "That is the lower end."),
                Mistake("one-error", estimate + se, "That is only one standard error above."),
            ],
        ),
        hints=["A control's weight is the number of times that it is used."],
        solution=rf"""
        The squares add up to
        ${counts[0]} + {twice} \times 4 + {often} \times {uses[2] ** 2} = {squares}$. The standard
        error is ${sigma} \sqrt{{{n1} + {squares}}}/{n1} = {tex(se)}$, and the upper end is
        ${estimate:g} + 1.96 \times {tex(se)} = {tex(estimate + 1.96 * se)}$.
        """,
    )


@exam("exam-audit-a-study", "Audit a study", chapter=13, section="What to remember")
def audit_a_study(draw: Draw) -> Question:
    n1, share = draw.choice([200, 300, 400, 500]), draw.choice([80, 85, 90])
    # The designs in order of balance: one that drops too many, the plan's choice, and two more.
    kept = np.array([share - draw.integer(2, 9), share + draw.integer(1, 4), 100, share + 6])
    kept = kept * n1 // 100
    smds = np.array(sorted(draw.sample(range(2, 20), 4))) / 100
    estimates = np.array(sorted(draw.sample(range(20, 90), 4))) / 10
    names = draw.shuffled("ABCD")
    order = np.argsort(names)
    se, fails = draw.integer(4, 15) / 10, draw.choice([True, False])
    placebo = round(se * (draw.uniform(2.5, 4) if fails else draw.uniform(0.4, 1.4)), 1)
    lower = placebo - 1.96 * se
    differ = "The arms differ in a way that the matching did not remove."
    unproved = "The test finds no fault, but hidden confounding is still possible."
    columns = {"Treated kept": kept, "Worst SMD": smds, "Estimate": estimates}
    return ask.question(
        f"A study of tutoring has {n1} treated pupils. Its plan is to choose the best balanced "
        f"design among those that keep at least {share}% of them."
        + table({"Design": list("ABCD")} | {name: each[order] for name, each in columns.items()}),
        ask.choice(
            "Which design must it report?",
            names[1],
            mistakes=[
                Mistake("drops-too-many", names[0], "Work out the share of the treated it keeps."),
                Mistake("keeps-the-most", names[2], "Once enough are kept, balance decides."),
                Mistake("chose-by-estimate", names[3], "The estimate plays no part in the choice."),
            ],
            weight=2,
        ),
        ask.number(
            f"On marks from the year before the tutoring, that design finds an effect of "
            f"{placebo:g}, with a standard error of {se:g}. What is the lower end of the 95% "
            "interval?",
            lower,
            mistakes=[
                Mistake("upper-end", placebo + 1.96 * se, "That is the upper end."),
                Mistake("one-error", placebo - se, "That is only one standard error below."),
            ],
        ),
        ask.choice(
            "What does that result show?",
            differ if fails else unproved,
            mistakes=[
                Mistake(
                    "misread-the-interval",
                    unproved if fails else differ,
                    "The true effect here must be zero. Is zero inside the interval?",
                ),
                Mistake(
                    "effect-before-cause",
                    "The tutoring raised those marks.",
                    "Those marks came before the tutoring, which cannot have changed them.",
                ),
                Mistake(
                    "placebo-proves-exchangeability",
                    "There is no unmeasured confounding.",
                    "No test can show that. A placebo catches only some of the ways to be wrong.",
                ),
            ],
            weight=2,
        ),
        hints=["First set aside any design that keeps too few.", "Part (b) is a placebo test."],
        solution=rf"""
        A design must keep {n1 * share // 100} pupils, which rules out {names[0]}. Of the rest,
        {names[1]} has the smallest worst SMD. The placebo's interval starts at
        ${placebo:g} - 1.96 \times {se:g} = {tex(lower)}$, so it
        {"excludes" if fails else "includes"} zero. {differ if fails else unproved}
        """,
    )
