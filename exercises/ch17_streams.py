"""Exercises for chapter 17: streams and cost."""

from fractions import Fraction

import numpy as np

import mahaedu as me
from mahaedu.practice import Draw, Mistake, Question, ask, define, tex


@define("add-a-row", "Add a row", section="Adding a row")
def add_a_row(draw: Draw) -> Question:
    n = draw.integer(3, 5)
    S, mean = n * np.array(draw.covariance()), draw.integer(10, 20, size=2)
    d = (n + 1) * draw.nonzero(2, size=2)
    old, product = S // n * (n - 1), np.outer(d, d)
    new, moved = old + product // (n + 1), d * Fraction(n, n + 1)
    return ask.question(
        f"""
        So far {n} rows have mean ${tex(mean)}$ and sample covariance $S = {tex(S)}$. The row
        ${tex(mean + d)}$ arrives.
        """,
        ask.array(
            "What is the new mean?",
            mean + d // (n + 1),
            mistakes=[
                Mistake("old-count", mean + d * Fraction(1, n), "There are now $n + 1$ rows."),
                Mistake("midpoint", mean + d * Fraction(1, 2), "The old mean stands for $n$ rows."),
            ],
        ),
        ask.array(
            "What is the new sample covariance?",
            new,
            weight=2,
            mistakes=[
                Mistake(
                    "only-grows",
                    S + product * Fraction(1, n),
                    r"That is $S + dd^\top/n$, which only ever grows. Scale $S$ down, and check "
                    "the divisor.",
                ),
                Mistake("not-scaled", S + product // (n + 1), "Scale the old $S$ by $(n-1)/n$."),
                Mistake(
                    "new-mean",
                    old + np.outer(moved, moved) / (n + 1),
                    "In this formula $d$ is measured from the *old* mean.",
                ),
                Mistake(
                    "old-count",
                    old + product * Fraction(1, n),
                    r"Divide $dd^\top$ by $n + 1$, which allows for the mean's move.",
                ),
            ],
        ),
        hints=[
            "Find $d$, the new row less the old mean.",
            r"$S_{\text{new}} = \frac{n-1}{n} S + \frac{dd^\top}{n+1}$.",
        ],
        solution=rf"""
        The difference is $d = {tex(d)}$, so the mean moves by $d/{n + 1}$ to
        ${tex(mean + d // (n + 1))}$. The covariance is

        $$\frac{{{n - 1}}}{{{n}}} {tex(S)} + \frac{{1}}{{{n + 1}}} {tex(product)} = {tex(new)}.$$
        """,
        given={"n": n, "mean": mean, "S": S, "row": mean + d},
    )


@define("slide-the-window", "Slide the window", section="Removing a row")
def slide_the_window(draw: Draw) -> Question:
    values = draw.integer(1, 12, size=4)
    before, after = values[:3], values[1:]
    draw.require(before.sum() % 3 == after.sum() % 3 == 0 and len(set(values)) == 4)
    mean, x = int(before.mean()), int(values[3])

    def variance(rows: np.ndarray) -> Fraction:
        return Fraction(float(rows.var(ddof=1))).limit_denominator(100)

    square = (x - mean) ** 2 / variance(before)
    return ask.question(
        f"A sliding window of three holds ${tex(before)}$, oldest first. The value {x} arrives.",
        ask.number(
            "What $D^2$ does the detector give it?",
            square,
            mistakes=[
                Mistake(
                    "scored-after",
                    (x - int(after.mean())) ** 2 / variance(after),
                    "Score the value first, and only then let it into the window.",
                ),
                Mistake("divisor-n", square * 3 / 2, "The sample variance has divisor $n - 1$."),
                Mistake("took-root", float(square) ** 0.5, "That is $D$. Square it."),
            ],
        ),
        ask.number(
            "What is the window's sample variance afterwards?",
            variance(after),
            mistakes=[
                Mistake("not-updated", variance(before), "That is the variance before it slid."),
                Mistake("nothing-removed", variance(values), "The oldest value must leave."),
                Mistake(
                    "only-grows",
                    variance(before) + Fraction((x - mean) ** 2, 3),
                    "That is the rule $S + d^2/n$, which only ever grows.",
                ),
            ],
        ),
        hints=[
            "The score uses the mean and variance of the three values already there.",
            f"Afterwards the window holds ${tex(after)}$.",
        ],
        solution=rf"""
        The window has mean {mean} and variance ${tex(variance(before))}$, so $D^2 = {tex(square)}$.
        Adding {x} takes the scatter from ${tex(2 * variance(before))}$ to
        ${tex(3 * variance(values))}$. The oldest value is then $d = {values[0] - values.mean():g}$
        from the mean, and taking away $\frac{{4}}{{3}} d^2$ leaves ${tex(2 * variance(after))}$.
        The variance is half of that, ${tex(variance(after))}$, as you can check from
        ${tex(after)}$.
        """,
    )


@define("sherman-morrison-by-hand", "Update an inverse", section="Keeping the inverse")
def sherman_morrison_by_hand(draw: Draw) -> Question:
    diagonal, u = np.array(draw.sample([1, 2, 4], 2)), draw.nonzero(2, size=2)
    d, inverse = diagonal * u, np.diag([Fraction(1, int(entry)) for entry in diagonal])
    denominator = 1 + int(d @ u)
    change = np.outer(u, u) * Fraction(1, denominator)
    return ask.question(
        rf"""
        You know that $W^{{-1}} = {tex(inverse)}$. Now $dd^\top$ is added to $W$, where
        $d = {tex(d)}$.
        """,
        ask.number(
            r"What is the Sherman-Morrison denominator, $1 + d^\top W^{-1} d$?",
            denominator,
            mistakes=[
                Mistake("lost-one", denominator - 1, "Add the 1."),
                Mistake("euclidean", 1 + int(d @ d), "You left out $W^{-1}$."),
            ],
        ),
        ask.array(
            "What is the new inverse?",
            inverse - change,
            weight=2,
            mistakes=[
                Mistake("sign-reversed", inverse + change, "As $W$ grows, its inverse shrinks."),
                Mistake("undivided", inverse - np.outer(u, u), "Divide by the denominator."),
                Mistake(
                    "d-for-u",
                    inverse - np.outer(d, d) * Fraction(1, denominator),
                    r"The change is built from $u = W^{-1}d$, not from $d$.",
                ),
            ],
        ),
        hints=[
            "First find $u = W^{-1} d$.",
            r"Subtract $uu^\top$, divided by the denominator, from $W^{-1}$.",
        ],
        solution=rf"""
        Here $u = {tex(u)}$ and $1 + d^\top u = {denominator}$, so the new inverse is

        $${tex(inverse)} - \frac{{1}}{{{denominator}}} {tex(np.outer(u, u))}
        = {tex(inverse - change)}.$$

        Multiply it by $W + dd^\top = {tex(np.diag(diagonal) + np.outer(d, d))}$ to check.
        """,
    )


@define("count-the-cost", "Count the cost", section="What everything costs")
def count_the_cost(draw: Draw) -> Question:
    times = draw.choice([3, 4, 5, 10])
    treated, controls = 1000 * draw.choice([5, 20, 50]), 100_000 * draw.integer(2, 6)
    gigabytes = treated * controls * 8 / 1e9
    linear = Mistake("linear", times, "The matrix has $p^2$ entries, and each is touched.")
    return ask.question(
        f"""
        A plant moves to {times} times as many sensors. Go by orders of growth, and ignore fixed
        overheads.
        """,
        ask.number(
            "By what factor does the cost of a Sherman-Morrison update grow?",
            times**2,
            mistakes=[linear, Mistake("cubic", times**3, "An update never inverts a matrix.")],
        ),
        ask.number(
            "And the cost of inverting the covariance afresh?",
            times**3,
            mistakes=[
                linear,
                Mistake("quadratic", times**2, "Inverting touches each entry about $p$ times."),
            ],
        ),
        ask.number(
            f"Elsewhere, a study has {treated:,} treated units and {controls:,} controls. At 8 "
            "bytes each, how many GB ($10^9$ bytes) would all their distances fill?",
            gigabytes,
            mistakes=[
                Mistake("forgot-bytes", gigabytes / 8, "Each distance takes 8 bytes."),
                Mistake("megabytes", gigabytes * 1000, "That is in MB."),
                Mistake(
                    "rows-for-pairs",
                    (treated + controls) * 8 / 1e9,
                    "There is a distance for every *pair*.",
                ),
            ],
        ),
        hints=["An update is $O(p^2)$, an inverse $O(p^3)$, and there are $n_1 n_0$ distances."],
        solution=f"""
        The update grows by ${times}^2 = {times**2}$ and the inverse by ${times}^3 = {times**3}$.
        The study has {treated * controls:,} distances, which take {gigabytes:g} GB.
        """,
    )


@define("diagnose-a-stream", "Diagnose a stream", section="Faults that become normal")
def diagnose_a_stream(draw: Draw) -> Question:
    faults = {
        "growing": (
            "Alarms were plausible at first, but every $D^2$ has crept towards zero ever since.",
            r"The covariance is updated by $S + dd^\top/n$.",
            "That inflates the covariance steadily, so all scores would fade away.",
        ),
        "rounding": (
            "One reading was $10^{12}$. Long after it left the window, the scores still disagree "
            "with a fresh fit, and a few are negative.",
            "Digits were lost in an update, and the window is never refitted.",
            "That would show as a disagreement with a fresh fit, starting at some extreme event.",
        ),
        "absorbed": (
            "A valve failed and stayed failed. The alarm rang for a few rows, and then stopped.",
            "Faulty rows entered the window and masked the later ones.",
            "That would show as a lasting fault that is flagged only at its start.",
        ),
        "trimmed": (
            "Flagged rows are kept out of the window. On clean normal data, the false-alarm rate "
            "has settled at twice what was asked for.",
            "The window has lost its tails, and no consistency factor is applied.",
            "That would show as too many false alarms, and only if flagged rows are kept out.",
        ),
    }
    chosen = draw.sample(faults, 2)
    return ask.question(
        "Two teams wrote their own sliding-window detectors. What is the likeliest cause of each "
        "team's trouble?",
        *(
            ask.choice(
                faults[name][0],
                faults[name][1],
                mistakes=[
                    Mistake(f"blamed-{other}", *faults[other][1:])
                    for other in faults
                    if other != name
                ],
            )
            for name in chosen
        ),
        hints=["For each cause, ask whether it makes the covariance too large, or too small."],
        solution="\n\n".join(f"{faults[name][0]} **{faults[name][1]}**" for name in chosen)
        + "\n\nComparing with a fresh fit of the window separates faults of arithmetic from faults "
        "in what the window holds.",
    )


@define("write-the-update", "Write the update", section="Adding a row")
def write_the_update(draw: Draw) -> Question:
    def updated_covariance(n: int, mean: np.ndarray, S: np.ndarray, x: np.ndarray) -> np.ndarray:
        """The sample covariance after x joins n rows that have this mean and covariance S."""
        d = x - mean
        return (n - 1) / n * S + np.outer(d, d) / (n + 1)

    tables = {n: draw.normal(5, 2, size=(n + 1, p)) for n, p in [(4, 2), (9, 3)]}

    def by_stream(n: int, *_: np.ndarray) -> np.ndarray:
        stream = me.StreamDetector(window=None, clip=False)
        for row in tables[n]:
            stream.update(row)
        return stream.covariance

    return ask.question(
        "The old rows are gone. You have only their count, their mean and their covariance.",
        ask.function(
            "Use NumPy alone. Your function is compared with a growing `me.StreamDetector`.",
            updated_covariance,
            cases=[(n, X[:n].mean(axis=0), np.cov(X[:n].T), X[n]) for n, X in tables.items()],
            reference=by_stream,
            mistakes=[
                Mistake(
                    "only-grows",
                    lambda n, mean, S, x: S + np.outer(x - mean, x - mean) / n,
                    r"That is $S + dd^\top/n$, which only ever grows.",
                ),
                Mistake(
                    "inner-product",
                    lambda n, mean, S, x: (n - 1) / n * S + (x - mean) @ (x - mean) / (n + 1),
                    "For a flat array, `d @ d.T` is one number. Use `np.outer(d, d)`.",
                ),
                Mistake(
                    "old-count",
                    lambda n, mean, S, x: ((n - 1) * S + np.outer(x - mean, x - mean)) / n,
                    r"Divide $dd^\top$ by $n + 1$, which allows for the mean's move.",
                ),
            ],
        ),
        hints=[r"Measure $d$ from the old mean. `np.outer(d, d)` is $dd^\top$."],
        solution=r"The exact update is $\frac{n-1}{n} S + \frac{dd^\top}{n+1}$.",
    )
