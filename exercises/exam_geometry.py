"""Questions on chapters 1 to 5 for the sample exams. No page of the book shows them."""

import math
from fractions import Fraction
from functools import partial

import numpy as np

from mahaedu.practice import Draw, Mistake, Part, Question, ask, define, slips, table, tex

exam = partial(define, counts=False)


@exam("exam-change-of-units", "A change of units", chapter=1, section="The covariance matrix")
def change_of_units(draw: Draw) -> Question:
    old, new, k = draw.choice(
        [("yards", "feet", 3), ("gallons", "quarts", 4), ("weeks", "days", 7)]
    )
    first, second, both = draw.integer(2, 9), draw.choice([4, 5, 8, 10, 20]), draw.nonzero(6)
    draw.require(1 < both**2 < 0.8 * first * second)
    gap, other = draw.integer(2, 5), draw.integer(2, 6)
    S = [[k**2 * first, k * both], [k * both, second]]
    square = Fraction(gap**2, first) + Fraction(other**2, second)
    return ask.question(
        f"""
        Two columns have $S = {tex([[first, both], [both, second]])}$ when the first is in {old}.
        You change the first column to {new}, which multiplies it by {k}.
        """,
        ask.array(
            "What is the new covariance matrix?",
            S,
            mistakes=[
                Mistake(
                    "factor-not-squared",
                    [[k * first, k * both], [k * both, second]],
                    "A variance is in squared units, so it takes the factor twice.",
                ),
                Mistake(
                    "covariance-unchanged",
                    [[k**2 * first, both], [both, second]],
                    "The correlation is unchanged, but a covariance has units.",
                ),
                Mistake(
                    "covariance-scaled-twice",
                    [[k**2 * first, k**2 * both], [k**2 * both, second]],
                    "Only one of the covariance's two columns has changed.",
                ),
            ],
        ),
        ask.number(
            f"Two rows differ by {k * gap} {new} in the first column, and by {other} in the "
            "second. What is their squared Euclidean distance after each column is standardised?",
            square,
            follow=f"{(k * gap) ** 2}/a11 + {other**2}/a22",
            mistakes=[
                Mistake("took-root", math.sqrt(square), "The question asks for the square."),
                Mistake(
                    "old-variance",
                    Fraction((k * gap) ** 2, first) + Fraction(other**2, second),
                    f"The gap is in {new}, so its variance must be too.",
                ),
                Mistake(
                    "not-standardised",
                    (k * gap) ** 2 + other**2,
                    "Divide each squared gap by its column's variance.",
                ),
            ],
        ),
        hints=["Each entry of $S$ averages a product of two deviations. Which of them grow?"],
        solution=rf"""
        The first variance is multiplied by ${k}^2$ and the covariance by {k}, so
        $S = {tex(S)}$. The squared distance is
        ${k * gap}^2/{S[0][0]} + {other}^2/{second} = {tex(float(square))}$, as it was in {old}.
        """,
    )


@exam("exam-the-lost-row", "The lost row", chapter=1, section="The covariance matrix")
def the_lost_row(draw: Draw) -> Question:
    mean, gaps = draw.integer(10, 20, size=2), draw.nonzero(4, size=(3, 2))
    last = -gaps.sum(axis=0)
    known, rows = int(gaps[:, 0] @ gaps[:, 1]), mean + gaps
    total = known + int(last.prod())
    draw.require(last.all() and abs(last).max() < 8 and total)
    products = " + ".join(f"({x})({y})" for x, y in [*gaps, last])
    return ask.question(
        f"A table of four rows has the mean ${tex(mean)}$. Its last row is lost. Here are the rest."
        + table({"Row": list("ABC"), "First column": rows[:, 0], "Second column": rows[:, 1]}),
        ask.array(
            "What was the last row?",
            mean + last,
            mistakes=[
                Mistake("gave-the-deviation", last, "That is its deviation. Add the mean."),
                Mistake("sign-reversed", mean - last, "The four deviations must add up to 0."),
            ],
        ),
        ask.number(
            "What is the sample covariance of the two columns, from all four rows?",
            Fraction(total, 3),
            follow=f"({known} + (a1 - {mean[0]})*(a2 - {mean[1]}))/3",
            mistakes=[
                Mistake("divisor-n", Fraction(total, 4), "Divide by $n - 1$, not by $n$."),
                Mistake("no-divisor", total, "That is the sum of the products. Divide it."),
                Mistake("row-left-out", Fraction(known, 3), "Include the row that you found."),
            ],
        ),
        hints=["In each column, the deviations from the mean add up to 0."],
        solution=f"""
        The deviations of A, B and C add up to ${tex(-last)}$, so the last row's are ${tex(last)}$,
        and that row is ${tex(mean + last)}$. The products of the deviations add up to
        ${products} = {total}$. Dividing by 3 gives ${tex(total / 3)}$.
        """,
    )


def _covariance_and_gap(draw: Draw) -> tuple[int, int, int, list[int]]:
    """The entries a, b and c of S = [[a, b], [b, c]], and a difference."""
    a, b, c = draw.integer(2, 10), draw.nonzero(6), draw.integer(2, 10)
    draw.require(abs(b) > 1 and a != c and 2 <= a * c - b**2 <= 40)
    return a, b, c, draw.nonzero(4, size=2).tolist()


def _top(a: int, b: int, c: int, d: list[int]) -> int:
    """D squared, before its division by the determinant."""
    return c * d[0] ** 2 - 2 * b * d[0] * d[1] + a * d[1] ** 2


def _by_hand(a: int, b: int, c: int, d: list[int]) -> str:
    det, top = a * c - b**2, _top(a, b, c, d)
    return (
        rf"$S^{{-1}} = \frac{{1}}{{{det}}} {tex([[c, -b], [-b, a]])}$, so $D^2 = "
        f"({c * d[0] ** 2} {-2 * b * d[0] * d[1]:+} + {a * d[1] ** 2})/{det} = {tex(top / det)}$"
    )


def _square_and_root(a: int, b: int, c: int, d: list[int], follow: str) -> list[Part]:
    square = Fraction(_top(a, b, c, d), a * c - b**2)
    return [
        ask.number(
            f"Two rows differ by $d = {tex(d)}$. What is $D^2$?",
            square,
            follow=follow,
            mistakes=slips.squared_distance([[a, b], [b, c]], d),
            weight=3,
        ),
        ask.number(
            "What is $D$?",
            math.sqrt(square),
            follow="sqrt(b)",
            mistakes=[Mistake("forgot-root", square, "That is $D^2$. Take its square root.")],
        ),
    ]


@exam("exam-the-lost-covariance", "A smudged covariance", chapter=2, section="By hand")
def the_lost_covariance(draw: Draw) -> Question:
    a, b, c, d = _covariance_and_gap(draw)
    det, sign = a * c - b**2, "positively" if b > 0 else "negatively"
    follow = f"({c * d[0] ** 2 + a * d[1] ** 2} - ({2 * d[0] * d[1]})*a)/{det}"
    return ask.question(
        f"""
        A printout shows $S = {tex([[a, "?"], ["?", c]])}$, with the covariance smudged. It also
        says that the determinant of $S$ is {det}, and that the columns are {sign} correlated.
        """,
        ask.number(
            "What is the covariance?",
            b,
            mistakes=[
                Mistake("sign-reversed", -b, "A covariance has the sign of the correlation."),
                Mistake("forgot-root", b * abs(b), "The determinant holds its square."),
            ],
            weight=2,
        ),
        *_square_and_root(a, b, c, d, follow),
        hints=["Write out the determinant, with a letter for the covariance."],
        solution=rf"""
        The covariance's square is ${a} \times {c} - {det} = {b**2}$, and the columns are {sign}
        correlated, so it is ${b}$. Then {_by_hand(a, b, c, d)}, and
        $D = {tex(math.sqrt(_top(a, b, c, d) / det))}$.
        """,
    )


@exam("exam-the-lost-variance", "A smudged variance", chapter=2, section="By hand")
def the_lost_variance(draw: Draw) -> Question:
    a, b, c, d = _covariance_and_gap(draw)
    det = a * c - b**2
    follow = f"({d[0] ** 2}*a + ({a * d[1] ** 2 - 2 * b * d[0] * d[1]}))/{det}"
    return ask.question(
        f"""
        A printout shows $S = {tex([[a, b], [b, "?"]])}$, with the second variance smudged. It also
        says that the determinant of $S$ is {det}.
        """,
        ask.number(
            "What is the second variance?",
            c,
            mistakes=[
                Mistake(
                    "added-products",
                    Fraction(det - b**2, a),
                    "The determinant subtracts the square of the covariance.",
                ),
                Mistake("forgot-square", Fraction(det + b, a), "Square the covariance."),
            ],
            weight=2,
        ),
        *_square_and_root(a, b, c, d, follow),
        hints=["Write out the determinant, with a letter for the variance."],
        solution=f"""
        The variance is $({det} + {b**2})/{a} = {c}$. Then {_by_hand(a, b, c, d)}, and
        $D = {tex(math.sqrt(_top(a, b, c, d) / det))}$.
        """,
    )


@exam("exam-an-equal-rival", "Two controls, equally near", chapter=2, section="By hand")
def an_equal_rival(draw: Draw) -> Question:
    a, b, c, d = _covariance_and_gap(draw)
    det = a * c - b**2
    square = Fraction(_top(a, b, c, d), det)
    gap = math.sqrt(square * det / c)
    return ask.question(
        f"""
        Two covariates have $S = {tex([[a, b], [b, c]])}$. A control differs from a treated unit by
        $d = {tex(d)}$.
        """,
        ask.number("What is $D^2$?", square, mistakes=slips.squared_distance([[a, b], [b, c]], d)),
        ask.number(
            "Another control differs from the treated unit by $(t, 0)$, and is exactly as near. "
            "What is $t$, if it is positive?",
            gap,
            follow=f"sqrt({det}*a/{c})",
            mistakes=[
                Mistake("forgot-root", gap**2, "That is $t^2$."),
                Mistake(
                    "correlation-ignored",
                    math.sqrt(square * a),
                    "The correlation matters even when one gap is 0. Use the entry of $S^{-1}$.",
                ),
                Mistake(
                    "diagonal-not-swapped",
                    math.sqrt(square * det / a),
                    "In the inverse, the two variances change places.",
                ),
            ],
        ),
        hints=["With $d = (t, 0)$, only one of the four terms of $D^2$ is left."],
        solution=rf"""
        {_by_hand(a, b, c, d)}. The other control has $D^2 = {c} t^2/{det}$. The two are equal when
        $t = \sqrt{{{_top(a, b, c, d)}/{c}}} = {tex(gap)}$.
        """,
    )


@exam("exam-the-second-column", "The second column", chapter=3, section="Two surprises, added up")
def the_second_column(draw: Draw) -> Question:
    s1, s2, rho = draw.integer(2, 9), draw.integer(2, 12), draw.choice([-0.8, -0.6, 0.6, 0.8])
    z, surprise = draw.choice([1.5, 2, 2.5, 3]), draw.choice([0.5, 1.5, 2, 3])
    spread, predicted = s2 * math.sqrt(1 - rho**2), rho * z * s2
    square, found = z**2 + surprise**2, predicted + surprise * spread
    draw.require(s1 != s2 and abs(found) > 0.5)
    return ask.question(
        f"""
        Two columns each have a mean of zero. Their SDs are {s1} and {s2}, and their correlation is
        ${rho}$. One row has the value {z * s1:g} in the first column.
        """,
        ask.number(
            "What value does that predict for the row's second column?",
            predicted,
            mistakes=[
                Mistake("gave-the-z-score", rho * z, "That is in SDs. Change it to a value."),
                Mistake("not-standardised", rho * z * s1, r"$\rho$ links z-scores, not values."),
                Mistake("correlation-ignored", z * s2, r"Multiply the z-score by $\rho$."),
            ],
        ),
        ask.number(
            f"The row has $D^2 = {square:g}$ from the mean, and its second column is above that "
            "prediction. What is its value in the second column?",
            found,
            follow=f"a + {surprise * spread:g}",
            mistakes=[
                Mistake(
                    "residual-sd-ignored",
                    predicted + surprise * s2,
                    "Once the first column is known, the second varies less than its own SD.",
                ),
                Mistake("gave-the-residual", surprise * spread, "Add the prediction."),
                Mistake(
                    "first-surprise-ignored",
                    predicted + math.sqrt(square) * spread,
                    "The first column accounts for part of $D^2$.",
                ),
            ],
        ),
        hints=["$D^2$ is a sum of two squared surprises, and the first is a z-score."],
        solution=rf"""
        The first z-score is {z}, so the prediction is
        ${rho} \times {z} \times {s2} = {tex(predicted)}$. The second surprise is
        $\sqrt{{{square:g} - {z}^2}} = {surprise}$, and the residual's SD is
        ${s2} \sqrt{{1 - {rho**2:g}}} = {tex(spread)}$. The value is
        ${tex(predicted)} + {surprise} \times {tex(spread)} = {tex(found)}$.
        """,
    )


@exam("exam-find-the-correlation", "Find the correlation", chapter=3, section="Correlation alone")
def find_the_correlation(draw: Draw) -> Question:
    rho, k, j = Fraction(draw.nonzero(17), 20), draw.integer(1, 6), draw.integer(2, 4)
    along, across = 2 * k**2 / (1 + rho), 2 * j**2 / (1 - rho)
    draw.require((along * 10).denominator == 1 and along <= 50)
    return ask.question(
        f"""
        Two columns each have a variance of one. The difference $d = {tex([k, k])}$ has
        $D^2 = {float(along):g}$.
        """,
        ask.number(
            "What is the correlation of the columns?",
            float(rho),
            mistakes=[
                Mistake("cross-term-sign", -rho, "Check the sign of the cross term."),
                Mistake("forgot-two", (rho - 1) / 2, "Both columns add to $D^2$."),
            ],
        ),
        ask.number(
            f"What is $D^2$ for the difference ${tex([j, -j])}$?",
            across,
            follow=f"{2 * j**2}/(1 - a)",
            mistakes=[
                Mistake("cross-term-sign", 2 * j**2 / (1 + rho), "These gaps differ in sign."),
                Mistake("euclidean", 2 * j**2, "That takes no account of the correlation."),
                Mistake("took-root", math.sqrt(across), "That is $D$, and not $D^2$."),
            ],
        ),
        hints=[r"Write $D^2$ in terms of $\rho$, and use $1 - \rho^2 = (1 - \rho)(1 + \rho)$."],
        solution=rf"""
        For equal gaps, $D^2 = {2 * k**2}/(1 + \rho)$, so
        $\rho = {2 * k**2}/{float(along):g} - 1 = {float(rho):g}$. For the opposite gaps,
        $D^2 = {2 * j**2}/(1 - \rho) = {tex(float(across))}$.
        """,
    )


@exam("exam-undo-the-whitening", "Undo the whitening", chapter=4, section="The Cholesky factor")
def undo_the_whitening(draw: Draw) -> Question:
    L = np.array([[draw.integer(2, 5), 0], [draw.nonzero(4), draw.integer(1, 4)]])
    z = draw.nonzero(5, size=2)
    S, d, square = L @ L.T, L @ z, int(z @ z)
    return ask.question(
        f"""
        A covariance matrix has the Cholesky factor $L = {tex(L)}$. After whitening, two rows differ
        by $z = {tex(z)}$.
        """,
        ask.array(
            "What is the covariance matrix?",
            S,
            mistakes=[
                Mistake("wrong-order", L.T @ L, r"That is $L^\top L$. The order matters."),
                Mistake("entries-squared", L * L, "Multiply the matrices, row by column."),
            ],
        ),
        ask.array(
            "By how much did the rows differ before whitening?",
            d,
            mistakes=[
                Mistake("wrong-way", np.linalg.solve(L, z), "That whitens them a second time."),
                Mistake("transposed", L.T @ z, r"Use $L$, and not $L^\top$."),
                Mistake("covariance-for-factor", S @ z, "Use $L$, and not $S$."),
            ],
        ),
        ask.number(
            "What is the Mahalanobis distance $D$ between them?",
            math.sqrt(square),
            mistakes=[
                Mistake("forgot-root", square, "That is $D^2$. Take its square root."),
                Mistake("euclidean", math.hypot(*d), "That is the length before whitening."),
            ],
        ),
        hints=["Multiply both sides of $z = L^{-1} d$ by $L$.", "Part (c) needs no inverse."],
        solution=rf"""
        $S = LL^\top = {tex(S)}$, and $d = Lz = {tex(d)}$. The distance is the ordinary length of
        $z$, which is $\sqrt{{{square}}} = {tex(math.sqrt(square))}$.
        """,
    )


@exam("exam-whiten-three-columns", "Three columns", chapter=4, section="The Cholesky factor")
def whiten_three_columns(draw: Draw) -> Question:
    L = np.tril(draw.nonzero(2, size=(3, 3)), -1) + np.diag(draw.integer(2, 4, size=3))
    z = draw.nonzero(4, size=3)
    d, square = L @ z, int(z @ z)
    return ask.question(
        f"""
        The covariance matrix of three columns has the Cholesky factor $L = {tex(L)}$. Two rows
        differ by $d = {tex(d)}$.
        """,
        ask.array(
            "What is their difference after whitening?",
            z,
            mistakes=[
                Mistake("wrong-way", L @ d, "You multiplied by $L$. Solve $Lz = d$ instead."),
                Mistake("diagonal-only", d / np.diag(L), "Use the entries below the diagonal too."),
                Mistake("transposed", np.linalg.solve(L.T, d), r"Use $L$, and not $L^\top$."),
            ],
        ),
        ask.number(
            "What is $D^2$?",
            square,
            follow="a1^2 + a2^2 + a3^2",
            mistakes=[
                Mistake("took-root", math.sqrt(square), "That is $D$, and not $D^2$."),
                Mistake("euclidean", int(d @ d), "Use the whitened difference."),
            ],
        ),
        hints=["Solve $Lz = d$ one line at a time, from the top."],
        solution=rf"""
        The first line of $Lz = d$ gives $z_1 = {d[0]}/{L[0, 0]} = {z[0]}$. The second gives
        $z_2 = ({d[1]} {-L[1, 0] * z[0]:+})/{L[1, 1]} = {z[1]}$, and the third
        $z_3 = ({d[2]} {-L[2, 0] * z[0]:+} {-L[2, 1] * z[1]:+})/{L[2, 2]} = {z[2]}$.
        Then $D^2 = z^\top z = {square}$.
        """,
    )


@exam("exam-a-multiple", "A multiple", chapter=5, section="What the pseudo-inverse does")
def a_multiple(draw: Draw) -> Question:
    variance, k, d = draw.integer(2, 9), draw.integer(2, 4), draw.nonzero(9, size=2).tolist()
    length, along = 1 + k**2, d[0] + k * d[1]
    draw.require(abs(along) > length and d[1] != k * d[0])
    eigenvalue = variance * length
    square = Fraction(along**2, length * eigenvalue)
    return ask.question(
        f"""
        A column has variance {variance}. In every row of the table, a second column is exactly {k}
        times the first. So one eigenvalue of their covariance matrix is zero.
        """,
        ask.number(
            "What is the other eigenvalue?",
            eigenvalue,
            mistakes=[
                Mistake(
                    "factor-not-squared",
                    variance * (1 + k),
                    "Multiplying a column multiplies its variance by the factor's square.",
                ),
                Mistake("second-only", variance * k**2, "That is the second column's variance."),
            ],
        ),
        ask.number(
            f"A new row breaks the rule, and differs from the mean by $d = {tex(d)}$. What is its "
            "$D^2$ under the pseudo-inverse?",
            square,
            follow=f"{along**2}/({length}*a)",
            mistakes=[
                Mistake("axis-not-unit", square * length, "Scale the eigenvector to length 1."),
                Mistake(
                    "first-only",
                    Fraction(d[0] ** 2, variance),
                    "That drops the second column, which is a different remedy.",
                ),
                Mistake(
                    "whole-length",
                    Fraction(d[0] ** 2 + d[1] ** 2, eigenvalue),
                    "Only the part of $d$ along the line of the data counts.",
                ),
            ],
        ),
        hints=["The eigenvalues add up to the trace.", f"The rows lie along $(1, {k})$."],
        solution=rf"""
        The variances are {variance} and {variance * k**2}, so the eigenvalue is their sum,
        {eigenvalue}. Its eigenvector is $v = (1, {k})/\sqrt{{{length}}}$, and
        $v^\top d = {along}/\sqrt{{{length}}}$. So
        $D^2 = {along**2}/({length} \times {eigenvalue}) = {tex(float(square))}$.
        """,
    )


@exam("exam-two-gauges", "Two gauges", chapter=5, section="Nearly singular")
def two_gauges(draw: Draw) -> Question:
    s1, s2 = draw.choice([2, 3, 4, 5]), draw.choice([10, 20])
    rho = Fraction(draw.integer(85, 99), 100)
    S = [[s1**2, float(rho * s1 * s2)], [float(rho * s1 * s2), s2**2]]
    kappa, (small, large) = (1 + rho) / (1 - rho), np.linalg.eigvalsh(S)
    return ask.question(
        f"Two gauges measure one pressure in different units. Their readings have $S = {tex(S)}$.",
        ask.number(
            "What is their correlation?",
            float(rho),
            mistakes=[
                Mistake("variance-for-sd", rho / (s1 * s2), "Divide by the SDs, not the variances.")
            ],
        ),
        ask.number(
            "What is the condition number?",
            kappa,
            follow="(1 + a)/(1 - a)",
            mistakes=[
                Mistake("upside-down", 1 / kappa, "Put the largest eigenvalue on top."),
                Mistake(
                    "not-standardised",
                    large / small,
                    "Use the correlation matrix, so that the units do not matter.",
                ),
                Mistake("variances-for-eigenvalues", s2**2 / s1**2, "Use the eigenvalues."),
            ],
        ),
        hints=["The condition number comes from the correlation matrix, and not from $S$."],
        solution=rf"""
        $\rho = {tex(S[0][1])}/({s1} \times {s2}) = {float(rho)}$. The eigenvalues of the
        correlation matrix are ${float(1 + rho)}$ and ${float(1 - rho)}$, and their ratio is
        ${tex(float(kappa))}$.
        """,
    )
