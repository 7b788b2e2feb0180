"""An instructor's exercises, with each thing that a quiz finds hard."""

import pandas as pd

from mahaedu.practice import Mistake, ask, define


def question(prompt, *parts, solution="So.", given=None):
    return ask.question(prompt, *parts, hints=[], solution=solution, given=given)


def sums(name, count, draw):
    n = draw.integer(10, 99)
    return question(f"In {name}, n = {n}.", *(ask.number(f"n+{k}?", n + k) for k in range(count)))


@define("two", "Two parts")
def two(draw):
    return sums("two", 2, draw)


@define("three", "Three parts")
def three(draw):
    return sums("three", 3, draw)


@define("fixed", "One variant")
def fixed(draw):
    return question("In fixed.", ask.number("Two?", 2))


@define("mixed", "A function and two numbers")
def mixed(draw):
    def double(x):
        """Twice x."""
        return 2 * x

    code = ask.function("Code it.", double, cases=[(1,), (2,)], weight=2)
    return question("In mixed.", code, ask.number("Twice 4?", 8), ask.number("Five?", 5))


@define("order", "An ordering")
def order(draw):
    return question("Steps.", ask.ordering("Order them.", ["$a$ first", "b next", "c last"]))


@define("matrix", "A matrix")
def matrix(draw):
    return question("A matrix.", ask.array("What is it?", [[0.5, -2], [0, "2/3"]]))


@define("lakes", "Pictures and data")
def lakes(draw):
    deepest = draw.integer(1010, 1099)
    wrong = Mistake("m", "![Right](right.png)", "See ![the clue](clue.png).")
    return question(
        "![A map](map.png) and [the data](<lake data+é.dat>).",
        ask.number("Which depth is greatest?", deepest),
        ask.choice("Which?", "![Left](map.png)", mistakes=[wrong]),
        given={
            "few": pd.DataFrame({"depth": [deepest, 7]}),
            "many": pd.DataFrame({"m": range(900)}),
        },
        solution="![Solved](solved.png)",
    )
