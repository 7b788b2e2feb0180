"""Questions on chapters 18 to 20 for the sample exams. No page of the book shows them."""

import math
from functools import partial

from mahaedu.practice import Draw, Mistake, Question, ask, define, tex

exam = partial(define, counts=False)


@exam("exam-back-from-f", "From a test to a distance", chapter=18, section="Hotelling's test")
def back_from_f(draw: Draw) -> Question:
    n1, n2 = draw.choice([(10, 15), (10, 10), (12, 24), (15, 30), (12, 12), (20, 30), (10, 40)])
    p, F, n, m = draw.integer(3, 6), draw.integer(8, 24) / 2, n1 + n2, n1 * n2 // (n1 + n2)
    t2 = F * p * (n - 2) / (n - p - 1)
    square, factor = t2 / m, (n - p - 3) / (n - 2)
    unbiased = factor * square - p / m
    return ask.question(
        f"""
        A paper compares groups of {n1} and {n2} rows on {p} columns by Hotelling's test, with a
        pooled covariance. It reports only that $F = {F:g}$.
        """,
        ask.number(
            "What is $T^2$?",
            t2,
            mistakes=[
                Mistake("upside-down", F**2 / t2, "Solve the formula for $T^2$."),
                Mistake("large-sample", p * F, "That holds only when the groups are very large."),
            ],
        ),
        ask.number(
            "What is $D^2$ between the groups' means?",
            square,
            follow=f"a/{m}",
            mistakes=[
                Mistake("n-for-m", t2 / n, "$m$ is $n_1 n_2/n$, not $n$."),
                Mistake("took-root", square**0.5, "That is $D$, and not $D^2$."),
                Mistake("multiplied-by-m", t2 * m, "Divide $T^2$ by $m$."),
            ],
        ),
        ask.number(
            "What is the unbiased estimate of the squared distance between the populations?",
            unbiased,
            follow=f"{n - p - 3}/{n - 2}*b - {p}/{m}",
            mistakes=[
                Mistake("uncorrected", square, "Chance makes $D^2$ too large."),
                Mistake("lost-factor", square - p / m, "Allow for the estimated covariance too."),
                Mistake("noise-left-in", factor * square, "Allow for the noise in the means too."),
            ],
        ),
        hints=["Work back from $F$ to $T^2$, and from $T^2$ to $D^2$."],
        solution=rf"""
        With $n = {n}$, $T^2 = {F:g} \times {p} \times {n - 2}/{n - p - 1} = {tex(t2)}$. With
        $m = {m}$, $D^2 = {tex(square)}$. The unbiased estimate is
        $\frac{{{n - p - 3}}}{{{n - 2}}} \times {tex(square)} - {p}/{m} = {tex(unbiased)}$.
        """,
    )


@exam("exam-a-rare-fault", "A rare fault", chapter=19, section="From distances to probabilities")
def a_rare_fault(draw: Draw) -> Question:
    share, near = draw.choice([2, 4, 5, 8, 10]), draw.integer(2, 8) / 2
    far, prior = near + draw.integer(5, 20) / 5, share / 100
    ratio = math.exp((far - near) / 2)
    odds = ratio * prior / (1 - prior)
    chance = odds / (1 + odds)
    return ask.question(
        f"""
        Of a factory's parts, {share}% are faulty and the rest are sound. Under LDA, one part has
        $D^2 = {near:g}$ to the mean of the faulty parts, and $D^2 = {far:g}$ to that of the sound.
        """,
        ask.number(
            "At this part, what is the density of the faulty class divided by that of the sound?",
            ratio,
            mistakes=[
                Mistake("forgot-half", ratio**2, "The exponent is $-D^2/2$."),
                Mistake("upside-down", 1 / ratio, "The nearer class has the higher density."),
                Mistake("gave-the-odds", odds, "The priors play no part in the densities."),
            ],
        ),
        ask.number(
            "What is the probability that the part is faulty?",
            chance,
            follow=f"{share}*a/({share}*a + {100 - share})",
            mistakes=[
                Mistake("priors-ignored", ratio / (1 + ratio), "Faulty parts are rare."),
                Mistake("other-class", 1 - chance, "That is the probability that it is sound."),
                Mistake("gave-the-odds", odds, "Turn those odds into a probability."),
            ],
        ),
        ask.number(
            "Scrapping a sound part costs one dollar. At what cost of passing a faulty part are "
            "scrapping and passing this part equally good?",
            1 / odds,
            follow="(1 - b)/b",
            mistakes=[
                Mistake("costs-swapped", odds, "Passing costs something only if it is faulty."),
                Mistake("always-paid", 1 / chance, "Scrapping is a mistake only if it is sound."),
            ],
        ),
        hints=["Multiply each mistake's cost by the probability that it would be a mistake."],
        solution=rf"""
        The ratio is $e^{{({far:g} - {near:g})/2}} = {tex(ratio)}$. The odds of a fault are
        ${tex(ratio)} \times {share}/{100 - share} = {tex(odds)}$, so its probability is
        ${tex(chance)}$. The expected costs are equal when passing a faulty part costs
        ${tex(1 - chance)}/{tex(chance)} = {tex(1 / odds)}$.
        """,
    )


@exam(
    "exam-back-from-leverage",
    "From leverage to a value",
    chapter=20,
    section="Leverage in regression",
)
def back_from_leverage(draw: Draw) -> Question:
    n, h = draw.choice([10, 20, 25, 40, 50]), draw.integer(15, 45) / 100
    mean, sd = draw.integer(20, 50), draw.integer(3, 9)
    square = (n - 1) * (h - 1 / n)
    value = mean + sd * math.sqrt(square)
    return ask.question(
        f"""
        A regression has {n} rows, an intercept and one predictor. The predictor has mean {mean} and
        SD {sd}. The row with the largest value of the predictor has leverage {h}.
        """,
        ask.number(
            "What is that row's $D^2$ from the mean of the predictor?",
            square,
            mistakes=[
                Mistake("intercept-ignored", (n - 1) * h, "Part of every leverage is $1/n$."),
                Mistake("divisor-n", n * h - 1, "$D^2$ is divided by $n - 1$, not by $n$."),
            ],
        ),
        ask.number(
            "What is its value of the predictor?",
            value,
            follow=f"{mean} + {sd}*sqrt(a)",
            mistakes=[
                Mistake("forgot-root", mean + sd * square, "It is $D$ SDs away, and not $D^2$."),
                Mistake("gave-the-deviation", value - mean, "That is its deviation. Add the mean."),
            ],
        ),
        hints=["In one column, $D$ is the size of the z-score."],
        solution=rf"""
        $D^2 = {n - 1} \times ({h} - 1/{n}) = {tex(square)}$, so the row is ${tex(square**0.5)}$ SDs
        above the mean. Its value is ${mean} + {sd} \times {tex(square**0.5)} = {tex(value)}$.
        """,
    )


@exam(
    "exam-edge-of-the-gate",
    "The edge of the gate",
    chapter=20,
    section="The gate of a Kalman filter",
)
def edge_of_the_gate(draw: Draw) -> Question:
    predicted, (own, sensor) = draw.integer(20, 50), draw.sample(range(2, 8), 2)
    gap, limit, S = draw.integer(4, 15), draw.choice([4, 6, 8, 9]), own**2 + sensor**2
    edge = predicted + math.sqrt(limit * S)
    return ask.question(
        f"""
        A Kalman filter predicts a height of {predicted} metres, with an error whose SD is {own}.
        Its sensor has an independent error whose SD is {sensor}, and reads {predicted + gap}.
        """,
        ask.number(
            "What is the reading's $D^2$ at the gate?",
            gap**2 / S,
            mistakes=[
                Mistake("sensor-only", gap**2 / sensor**2, "The prediction is uncertain too."),
                Mistake("prediction-only", gap**2 / own**2, "The sensor is uncertain too."),
                Mistake("added-sds", gap**2 / (own + sensor) ** 2, "Add variances, and not SDs."),
            ],
        ),
        ask.number(
            f"The gate passes a reading if $D^2$ is at most {limit}. What is the highest reading "
            "that it would pass?",
            edge,
            follow=f"{predicted} + {gap}*sqrt({limit}/a)",
            mistakes=[
                Mistake("forgot-root", predicted + limit * S**0.5, "The limit is on $D^2$."),
                Mistake("gave-the-deviation", edge - predicted, "Add the prediction."),
            ],
        ),
        hints=["The gap between reading and prediction holds both errors."],
        solution=rf"""
        The gap has variance ${own**2} + {sensor**2} = {S}$, so
        $D^2 = {gap}^2/{S} = {tex(gap**2 / S)}$. The highest reading to pass is
        ${predicted} + \sqrt{{{limit} \times {S}}} = {tex(edge)}$.
        """,
    )
