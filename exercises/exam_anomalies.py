"""Questions on chapters 14 to 17 for the sample exams. No page of the book shows them."""

import math
from functools import partial

import numpy as np

from mahaedu.practice import Draw, Mistake, Question, ask, define, tex

exam = partial(define, counts=False)

MONITOR = "Clean readings of two columns are normal, with a known mean and covariance."


@exam("exam-too-many-alarms", "False alarms", chapter=14, section="Many tests at once")
def too_many_alarms(draw: Draw) -> Question:
    D, count = draw.integer(21, 34) / 10, 100 * draw.integer(3, 20)
    family, alpha = draw.choice([0.01, 0.05, 0.1]), math.exp(-(D**2) / 2)
    cutoff = -2 * math.log(family / count)
    return ask.question(
        f"""
        {MONITOR} A monitor takes {count} readings a day, and raises an alarm whenever $D$ exceeds
        {D:g}.
        """,
        ask.number(
            "What is the probability that a clean reading raises an alarm?",
            alpha,
            mistakes=[
                Mistake("forgot-square", math.exp(-D / 2), "The tail is for $D^2$, not for $D$."),
                Mistake("forgot-half", alpha**2, "The exponent is $-D^2/2$."),
                Mistake("one-column", math.erfc(D / 2**0.5), "That is the tail for one column."),
            ],
        ),
        ask.number(
            "What is the expected number of false alarms in a day?",
            count * alpha,
            follow=f"{count}*a",
            mistakes=[Mistake("run-length", 1 / alpha, "That is the wait between two alarms.")],
        ),
        ask.number(
            f"You want the probability of any false alarm in a day to be at most {family}. What "
            "cutoff for $D^2$ does the Bonferroni correction give?",
            cutoff,
            mistakes=[
                Mistake("uncorrected", -2 * math.log(family), "That is for a single reading."),
                Mistake("took-root", cutoff**0.5, "That is the cutoff for $D$."),
                Mistake("base-ten", cutoff / math.log(10), "Use the natural logarithm."),
            ],
        ),
        hints=[r"With two columns, $D^2$ follows $\chi^2_2$."],
        solution=rf"""
        The cutoff for $D^2$ is ${D**2:g}$, so the probability is
        $e^{{-{D**2:g}/2}} = {tex(alpha)}$. In {count} readings we expect ${tex(count * alpha)}$
        alarms. Bonferroni tests each reading at ${family}/{count}$, so its cutoff is
        $-2 \ln({family}/{count}) = {tex(cutoff)}$.
        """,
    )


@exam("exam-a-budget-of-alarms", "A budget of alarms", chapter=14, section="Many tests at once")
def a_budget_of_alarms(draw: Draw) -> Question:
    count, budget = draw.choice([400, 500, 800, 1000, 1250, 2000, 2500]), draw.integer(2, 9)
    D, alpha = draw.integer(21, 34) / 10, budget / count
    cutoff, p_value = -2 * math.log(alpha), math.exp(-(D**2) / 2)
    draw.require(abs(D**2 - cutoff) > 0.5)  # So that the one cannot be taken for the other.
    return ask.question(
        f"""
        {MONITOR} A monitor takes {count} readings a day. The staff will accept an average of
        {budget} false alarms a day.
        """,
        ask.number(
            "With what probability may a clean reading raise an alarm?",
            alpha,
            mistakes=[
                Mistake("run-length", 1 / alpha, "That is the wait between two alarms."),
                Mistake("bonferroni", 0.05 / count, "That allows hardly any alarms at all."),
            ],
        ),
        ask.number(
            "What cutoff for $D^2$ gives that probability?",
            cutoff,
            follow="-2*ln(a)",
            mistakes=[
                Mistake("took-root", cutoff**0.5, "That is the cutoff for $D$."),
                Mistake("forgot-two", cutoff / 2, "The exponent is $-c/2$."),
                Mistake("base-ten", cutoff / math.log(10), "Use the natural logarithm."),
            ],
        ),
        ask.number(
            f"One reading has $D = {D:g}$. What is its p-value?",
            p_value,
            mistakes=[
                Mistake("forgot-square", math.exp(-D / 2), "The tail is for $D^2$, not for $D$."),
                Mistake("forgot-half", p_value**2, "The exponent is $-D^2/2$."),
                Mistake("one-column", math.erfc(D / 2**0.5), "That is the tail for one column."),
            ],
        ),
        hints=[r"With two columns, $D^2$ follows $\chi^2_2$."],
        solution=rf"""
        The probability is ${budget}/{count} = {alpha:g}$, so the cutoff is
        $-2 \ln {alpha:g} = {tex(cutoff)}$. The reading has $D^2 = {D**2:g}$, and its p-value is
        $e^{{-{D**2:g}/2}} = {tex(p_value)}$.
        """,
    )


@exam("exam-one-step", "A concentration step", chapter=15, section="Concentration steps")
def one_step(draw: Draw) -> Question:
    low = draw.integer(10, 30)
    clean = sorted(draw.sample(range(low, low + 13), 5))
    values = np.array([*clean, *sorted(draw.sample(range(low + 35, low + 50), 2))])
    start = values[[0, 1, 2, 5]]
    gaps = abs(values - start.mean())
    draw.require(len(set(np.sort(gaps)[3:5])) == 2)
    subset = np.sort(values[np.argsort(gaps)[:4]])
    mean, variance = subset.mean(), subset.var(ddof=1)
    return ask.question(
        f"""
        One column holds the values ${tex(values)}$. A search for the MCD starts from the subset
        ${tex(start)}$, and takes one concentration step.
        """,
        ask.number(
            "What is the mean of the new subset?",
            mean,
            mistakes=[
                Mistake("no-step", start.mean(), "That is the mean before the step."),
                Mistake("subset-grew", np.mean(clean), "The subset keeps its size."),
                Mistake("outlier-dropped", start[:3].mean(), "Choose afresh from all the values."),
            ],
        ),
        ask.number(
            "What is the new subset's sample variance, before any consistency factor?",
            variance,
            mistakes=[
                Mistake("divisor-n", subset.var(), "Divide by one less than the subset's size."),
                Mistake("sd-for-variance", variance**0.5, "That is the SD."),
                Mistake("of-all-rows", values.var(ddof=1), "Use the subset alone."),
            ],
        ),
        hints=["In one column, the nearest values by $D$ are simply the nearest to the mean."],
        solution=f"""
        The starting subset has the mean {start.mean():g}. The four values nearest to that are
        ${tex(subset)}$, and their mean is {mean:g}. Their squared deviations add up to
        {3 * variance:g}, and dividing by 3 gives ${tex(variance)}$.
        """,
    )


@exam(
    "exam-find-the-intensity", "Find the intensity", chapter=16, section="Pull it towards a sphere"
)
def find_the_intensity(draw: Draw) -> Question:
    a, b, c = draw.integer(3, 12), draw.integer(2, 9), draw.integer(3, 12)
    draw.require(b**2 < a * c and a != c and (a + c) % 2 == 0)
    delta, target = draw.integer(2, 16) / 20, (a + c) // 2
    shrunk, first = (1 - delta) * b, (1 - delta) * a + delta * target
    return ask.question(
        f"""
        The matrix $S = {tex([[a, b], [b, c]])}$ is shrunk as it stands, without standardising. The
        entry off the diagonal becomes {shrunk:g}.
        """,
        ask.number(
            r"What is the intensity $\delta$?",
            delta,
            mistakes=[
                Mistake("weights-swapped", 1 - delta, r"$\delta$ is the weight of the target."),
                Mistake("gave-the-change", b - shrunk, "Give that as a share of the old entry."),
            ],
        ),
        ask.number(
            "What does the first variance become?",
            first,
            follow=f"(1 - a)*{a} + a*{target}",
            mistakes=[
                Mistake("target-left-out", (1 - delta) * a, "The target adds to the diagonal."),
                Mistake("unscaled", (1 - delta) * a + delta, "Scale $I$ by the mean variance."),
                Mistake("trace-not-averaged", first + delta * target, "Divide the trace by $p$."),
            ],
        ),
        hints=["The target is 0 off its diagonal."],
        solution=rf"""
        Off the diagonal, $(1 - \delta) \times {b} = {shrunk:g}$, so $\delta = {delta:g}$. The mean
        variance is {target}, so the first becomes
        ${1 - delta:g} \times {a} + {delta:g} \times {target} = {tex(first)}$.
        """,
    )


@exam("exam-take-back-a-reading", "Take back a reading", chapter=17, section="Removing a row")
def take_back_a_reading(draw: Draw) -> Question:
    n, mean, step = draw.integer(5, 9), draw.integer(30, 60), draw.nonzero(3)
    d, left = step * (n - 1), draw.integer(4, 30)
    scatter = left * (n - 2) + n * step * d
    draw.require(scatter % (n - 1) == 0)
    return ask.question(
        f"""
        A window holds {n} readings of one column, with mean {mean} and sample variance
        {scatter // (n - 1)}. One of them, {mean + d}, turns out to be an error, and is removed.
        """,
        ask.number(
            "What is the mean of the rest?",
            mean - step,
            mistakes=[
                Mistake("sign-reversed", mean + step, "The mean moves away from that reading."),
                Mistake("divided-by-n", mean - d / n, "Divide by the number that remain."),
            ],
        ),
        ask.number(
            "What is their sample variance?",
            left,
            mistakes=[
                Mistake("old-divisor", left * (n - 2) / (n - 1), "The divisor falls by one too."),
                Mistake(
                    "lost-factor", (scatter - d**2) / (n - 2), "Include the factor $n/(n - 1)$."
                ),
                Mistake(
                    "gave-the-scatter", left * (n - 2), "That is $W$. Turn it into a variance."
                ),
            ],
        ),
        hints=["Turn the variance into the scatter $W$, update that, and turn it back."],
        solution=rf"""
        Here $d = {d}$, so the mean becomes ${mean} - ({d})/{n - 1} = {mean - step}$. The scatter
        falls from {scatter} to ${scatter} - \frac{{{n}}}{{{n - 1}}} \times {d**2}
        = {left * (n - 2)}$. Dividing by {n - 2} gives {left}.
        """,
    )


@exam(
    "exam-the-next-point", "The next point on a chart", chapter=17, section="A chart with a memory"
)
def the_next_point(draw: Draw) -> Question:
    w, mean, variance = draw.choice([0.1, 0.2, 0.25, 0.4]), draw.integer(30, 60), draw.integer(2, 9)
    before, d = draw.integer(2, 15) / 10, draw.integer(2, 7)
    m = (1 - w) * before + w * d
    t2 = (2 - w) / w * m**2 / variance
    return ask.question(
        f"""
        A MEWMA chart with $w = {w}$ watches one column, whose baseline has mean {mean} and variance
        {variance}. The moving average of the deviations stands at {before:g}. The next reading is
        {mean + d}.
        """,
        ask.number(
            "What is the new moving average of the deviations?",
            m,
            mistakes=[
                Mistake("weights-swapped", w * before + (1 - w) * d, "$w$ weights the new row."),
                Mistake("not-centred", m + w * mean, "Subtract the baseline's mean first."),
            ],
        ),
        ask.number(
            "What is the chart's new $T^2$?",
            t2,
            follow=f"(2 - {w})/{w}*a^2/{variance}",
            mistakes=[
                Mistake("lost-factor", m**2 / variance, "An average varies less than one row."),
                Mistake("sd-for-variance", t2 * variance**0.5, "Divide by the variance."),
                Mistake("single-row", d**2 / variance, "That is $D^2$ for the reading alone."),
            ],
        ),
        hints=["In one column, multiplying by $S^{-1}$ is dividing by the variance."],
        solution=rf"""
        The deviation is {d}, so $m = {1 - w:g} \times {before:g} + {w} \times {d} = {m:g}$. Then
        $T^2 = {(2 - w) / w:g} \times {m:g}^2/{variance} = {tex(t2)}$.
        """,
    )
