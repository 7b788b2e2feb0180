"""Exercises for chapter 16: shrinkage."""

from fractions import Fraction

import numpy as np

import mahaedu as me
from mahaedu.practice import Draw, Mistake, Question, ask, define, tex

FORMULA = "Pull it towards a sphere"
LIMITS = "Two things that it does not promise"


@define("too-few-rows", "Too few rows", section="Too few rows")
def too_few_rows(draw: Draw) -> Question:
    n, p = draw.integer(12, 30), 10 * draw.integer(4, 9)
    times = draw.choice([4, 9, 16, 25])
    root = Fraction(1, round(times**0.5))
    return ask.question(
        f"You have {n} rows of {p} columns, from a normal population whose covariance is $I$.",
        ask.number(
            "How many eigenvalues of the sample covariance are zero?",
            p - n + 1,
            tolerance=0,
            mistakes=[
                Mistake("forgot-mean", p - n, "Subtracting the mean uses up one more direction."),
                Mistake("gave-rank", n - 1, "That is how many are *not* zero."),
                Mistake("population", 0, "That is true of the population, but not of the sample."),
            ],
        ),
        ask.number(
            f"You collect more, until you have {times * p:,} rows. By the formula for the "
            "spread, about how small is the smallest eigenvalue now?",
            (1 - root) ** 2,
            mistakes=[
                Mistake("forgot-square", 1 - root, "Square the bracket."),
                Mistake("forgot-root", (1 - root**2) ** 2, "Take the root of $p/n$ first."),
                Mistake("largest", (1 + root) ** 2, "That is the largest."),
            ],
        ),
        hints=[
            "Three points lie on a plane. How many directions can $n$ points span?",
            r"The eigenvalues run from $(1 - \sqrt{p/n})^2$ to $(1 + \sqrt{p/n})^2$.",
        ],
        solution=rf"""
        The rows span {n - 1} directions about their mean, which leaves {p - n + 1} with no
        variance. With $p/n = 1/{times}$, the smallest eigenvalue is near
        $(1 - {tex(root)})^2 = {tex(float((1 - root) ** 2))}$, though every true one is 1.
        """,
    )


@define("shrink-by-hand", "Shrink a singular matrix", section=FORMULA)
def shrink_by_hand(draw: Draw) -> Question:
    u, v = draw.sample([2, 4, 6], 2)
    S = np.outer([u, v], [u, v]) * np.array([[1, sign := draw.nonzero(1)], [sign, 1]])
    delta = draw.choice([Fraction(1, 4), Fraction(3, 4)])
    sphere = int(S.trace()) // 2 * np.eye(2, dtype=int)
    shrunk = (1 - delta) * S + delta * sphere
    determinant = shrunk[0, 0] * shrunk[1, 1] - shrunk[0, 1] ** 2
    return ask.question(
        rf"""
        A sample covariance is $S = {tex(S)}$, which is singular. Shrink it towards a sphere with
        $\delta = {tex(delta)}$, without standardising.
        """,
        ask.array(
            r"What is $S_\delta$?",
            shrunk,
            weight=2,
            mistakes=[
                Mistake(
                    "weights-swapped",
                    delta * S + (1 - delta) * sphere,
                    r"$\delta$ is the weight on the target, not on $S$.",
                ),
                Mistake(
                    "identity-target",
                    (1 - delta) * S + delta * np.eye(2, dtype=int),
                    "The target is $I$ times the mean variance.",
                ),
                Mistake(
                    "whole-trace", (1 - delta) * S + 2 * delta * sphere, "Divide the trace by $p$."
                ),
                Mistake("only-added", S + delta * sphere, r"Scale $S$ by $1 - \delta$ as well."),
            ],
        ),
        ask.number(
            "What is its determinant?",
            determinant,
            follow="a11 a22 - a12 a21",
            mistakes=[Mistake("still-singular", 0, "That is the determinant before shrinking.")],
        ),
        hints=[
            "The target has the mean of the two variances on its diagonal, and zeros off it.",
            r"Take $1 - \delta$ of each entry of $S$, and $\delta$ of the target's.",
        ],
        solution=rf"""
        The mean variance is {sphere[0, 0]}, so

        $$S_\delta = {tex(1 - delta)} {tex(S)} + {tex(delta)} {tex(sphere)} = {tex(shrunk)}.$$

        Its determinant is ${tex(determinant)}$, so it has an inverse.
        """,
        given={"S": S},
    )


@define("shrink-the-eigenvalues", "Shrink the eigenvalues", section=FORMULA)
def shrink_the_eigenvalues(draw: Draw) -> Question:
    mean = draw.integer(3, 8)
    middle = draw.integer(1, mean - 1)
    values = np.array([3 * mean - middle, middle, 0])
    delta = Fraction(draw.integer(1, 4), 10)
    shrunk, length = (1 - delta) * values + delta * mean, draw.integer(2, 4)
    return ask.question(
        rf"""
        A sample covariance has eigenvalues ${tex(values)}$. It is shrunk towards a sphere with
        $\delta = {float(delta)}$, without standardising.
        """,
        ask.array(
            "What are the new eigenvalues, from largest to smallest?",
            shrunk,
            mistakes=[
                Mistake("towards-zero", (1 - delta) * values, "They move towards their mean."),
                Mistake(
                    "towards-one",
                    (1 - delta) * values + delta,
                    "The target's eigenvalues are the mean of these, not 1.",
                ),
                Mistake(
                    "weights-swapped",
                    delta * values + (1 - delta) * mean,
                    r"$\delta$ is the weight on the target.",
                ),
            ],
        ),
        ask.number(
            f"A row lies {length} units from the mean, along the shortest axis. What is its $D^2$?",
            length**2 / shrunk[2],
            follow=f"{length**2} / a3",
            mistakes=[
                Mistake("no-inverse", length**2 * shrunk[2], "Divide by the variance."),
                Mistake("gap-unsquared", length / shrunk[2], "Square the gap."),
                Mistake("pseudo-inverse", 0, "A pseudo-inverse ignores that axis. This does not."),
            ],
        ),
        hints=[
            r"Each eigenvalue moves a share $\delta$ of the way to the mean of the three.",
            "An eigenvalue is the variance along its axis.",
        ],
        solution=f"""
        The mean eigenvalue is {mean}, so the new ones are ${tex(shrunk.astype(float))}$. Their sum
        is unchanged. Along the shortest axis,
        $D^2 = {length**2}/{float(shrunk[2]):g} = {tex(float(length**2 / shrunk[2]))}$.
        """,
    )


@define("what-shrinkage-promises", "What shrinkage promises", section=LIMITS)
def what_shrinkage_promises(draw: Draw) -> Question:
    old, new = draw.choice(
        [("metres", "millimetres"), ("kilograms", "grams"), ("hours", "seconds")]
    )
    return ask.question(
        "A colleague applies the Ledoit-Wolf formula to his columns just as they are.",
        ask.choice(
            "When is the result sure to have an inverse?",
            "When the intensity is above zero and some column varies.",
            mistakes=[
                Mistake(
                    "always-invertible",
                    "Always, since the target has an inverse.",
                    "With two rows, the estimated noise is zero. What is the intensity then?",
                ),
                Mistake(
                    "needs-many-rows",
                    "Only when there are more rows than columns.",
                    "The sample covariance needs that. Shrinkage lifts the zero eigenvalues.",
                ),
                Mistake(
                    "any-trace",
                    "Whenever the intensity is above zero, for any data.",
                    "The target is scaled by the trace. Can the trace be zero?",
                ),
            ],
        ),
        ask.choice(
            f"He converts the column with the largest variance from {old} to {new}. What happens?",
            "The target grows, so gaps in the other columns count for less.",
            mistakes=[
                Mistake(
                    "still-invariant",
                    "Nothing, since Mahalanobis distance does not depend on units.",
                    "That is true of $S$. But the target mixes the variances of all the columns.",
                ),
                Mistake(
                    "common-factor",
                    "All distances grow by the same factor, so the ranking is kept.",
                    "Only one column changed, but the target adds its variance to all of them.",
                ),
            ],
        ),
        hints=[r"Every shrunk eigenvalue is at least $\delta \operatorname{tr}(S)/p$."],
        solution=rf"""
        The smallest eigenvalue is at least $\delta \operatorname{{tr}}(S)/p$, which is above zero
        when both factors are. In {new}, one variance dominates the trace. The target adds a share
        of it to every other column, which swamps their own variances. He should standardise first.
        """,
    )


@define("choose-an-estimator", "Choose an estimator", section="What it gains, and what it gives up")
def choose_an_estimator(draw: Draw) -> Question:
    wide, rows = draw.integer(6, 12) * 10, draw.integer(3, 9) * 100
    cases = [
        (
            f"{wide // 2} carefully checked batches, with {wide} measurements on each.",
            "shrinkage",
            {
                "sample": "With fewer rows than columns, the sample covariance is singular.",
                "MCD": "MCD needs several rows for each column.",
            },
        ),
        (
            f"{rows} unchecked records of 4 continuous columns. Perhaps a fifth came from a faulty "
            "instrument.",
            "MCD",
            {
                "sample": "So many bad rows would mask one another.",
                "shrinkage": "Shrinkage starts from the sample covariance, so it is not robust.",
            },
        ),
        (
            f"{rows} checked readings of 8 sensors. Two of them agree very closely, and you must "
            "notice if they part. Another reads exactly 0 most of the time.",
            "sample",
            {
                "shrinkage": "Shrinkage would blur the close agreement that you want to watch.",
                "MCD": "When over half the rows share a value, MCD is singular.",
            },
        ),
    ]
    return ask.question(
        "Which covariance suits each baseline best: the sample covariance, MCD or shrinkage?",
        *(
            ask.choice(
                setting,
                best,
                mistakes=[
                    Mistake(f"chose-{name.lower()}", name, why) for name, why in wrong.items()
                ],
            )
            for setting, best, wrong in draw.shuffled(cases)
        ),
        hints=["Are there enough rows for each column? Can the rows be trusted?"],
        solution="""
        Few trusted rows call for shrinkage, and many doubtful rows for MCD. With many trusted rows
        the sample covariance is best, since it keeps real tight relations sharp. MCD would
        fail there, because most rows share the value 0 in one column.
        """,
    )


@define("write-the-shrinkage", "Write unit-free shrinkage", section=LIMITS)
def write_the_shrinkage(draw: Draw) -> Question:
    def shrink(X: np.ndarray, delta: float) -> np.ndarray:
        """The covariance of X, shrunk by delta on standardised columns, in X's own units."""
        S = np.cov(X.T)
        return (1 - delta) * S + delta * np.diag(np.diag(S))

    cases = [(draw.normal(size=(n, 3)) * [1, 5, 20], draw.uniform(0.1, 0.4)) for n in (3, 6)]
    draw.require(all(np.ptp(X, axis=0).all() for X, _ in cases))  # No column is constant.
    return ask.question(
        "`X` is an $n \\times p$ array, perhaps with fewer rows than columns.",
        ask.function(
            "Use NumPy alone. Your function is compared with `me.covariance.ledoit_wolf`.",
            shrink,
            cases=cases,
            reference=lambda X, delta: me.covariance.ledoit_wolf(X, shrinkage=delta).matrix,
            mistakes=[
                Mistake(
                    "not-standardised",
                    lambda X, d: (
                        me.covariance.ledoit_wolf(X, shrinkage=d, standardize=False).matrix
                    ),
                    "You shrank the columns as they are, so the result depends on their units.",
                ),
                Mistake(
                    "left-standardised",
                    lambda X, d: shrink(X / X.std(axis=0, ddof=1), d),
                    "That is the shrunk correlation matrix. Multiply the SDs back in.",
                ),
                Mistake(
                    "weights-swapped",
                    lambda X, d: shrink(X, 1 - d),
                    "`delta` is the weight on the target.",
                ),
                Mistake(
                    "divisor-n",
                    lambda X, d: shrink(X, d) * (len(X) - 1) / len(X),
                    "Use divisor $n - 1$, as `np.cov` does.",
                ),
            ],
        ),
        hints=[
            "Standardised columns have the correlation matrix as their covariance, and target $I$.",
            "In the original units, that target has each column's own variance on its diagonal.",
        ],
        solution=r"Each variance is kept, and each covariance is multiplied by $1 - \delta$.",
    )
