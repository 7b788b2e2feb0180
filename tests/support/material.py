"""An instructor's folder with data and pictures of their own, named in every kind of text."""

import base64
import re
from random import Random

from PIL import Image

LAKES = "lake,depth,area\n" + "".join(f"Lake {n},{7 * n % 31 + 2}.5,{n + 3}\n" for n in range(40))
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="60" height="40">{}</svg>'
#: The pictures that a student sees with the questions, and those that come with the answers.
ASKED = ["map.png", "pictures/shore line.jpg", "round.svg", "small.svg", "logo.png", "plot.png"]
KEPT_BACK = ["hint.png", "message.png", "solution.png"]

EXERCISES = '''
import matplotlib.pyplot as plt
import pandas as pd

from mahaedu.practice import Mistake, ask, define, picture

LAKES = pd.read_csv("lakes.csv")


@define("lakes", "Lakes")
def lakes(draw):
    rows = draw.sample(range(len(LAKES)), 4)
    table = pd.read_csv("lakes.csv").loc[rows].reset_index(drop=True)
    figure, axes = plt.subplots(figsize=(2.5, 1.5), dpi=60)
    axes.scatter(table["area"], table["depth"])
    total = table["depth"].sum()
    return ask.question(
        f"""
        ![A map](map.png) Yours are four of [the survey](lakes.csv).

        {picture(figure, "Your lakes")}
        """,
        ask.number(
            "Add their depths. ![The shore](<pictures/shore line.jpg>)",
            total,
            mistakes=[Mistake("negative", -total, "Mind the sign. ![The sign](message.png)")],
        ),
        ask.choice(
            "Which is larger?",
            "![One circle](round.svg)",
            mistakes=[Mistake("small", "![Another circle](small.svg)", "Look again.")],
        ),
        hints=["![A hint](hint.png)"],
        solution="![The working](solution.png)",
        given={"lakes": table, "survey": LAKES},
    )
'''
ASSIGNMENT = """
title = "Week 1"
exercises = "lakes.py"
instructions = "![The course's logo](logo.png) Read [the notes](notes.txt)."

[[question]]
exercise = "lakes"
points = 4

[[question]]
written = "Describe this plot. ![A plot](plot.png)"
points = 2
"""


def noise(path, side):
    """A picture that cannot be compressed, of about 3 bytes a pixel."""
    path.parent.mkdir(exist_ok=True)
    pixels = Random(path.name).randbytes(3 * side * side)
    Image.frombytes("RGB", (side, side), pixels).save(path)


def write_material(folder, map_side=40):
    """Fill the folder, and return its assignment file."""
    folder.mkdir(exist_ok=True)
    for name in [*ASKED, *KEPT_BACK, "unused.png"]:
        if name.endswith(".svg"):
            (folder / name).write_text(
                SVG.format(f'<circle cx="30" cy="20" r="{9 if "small" in name else 19}"/>'), "utf-8"
            )
        else:
            noise(folder / name, map_side if name == "map.png" else 24)
    texts = {
        "lakes.csv": LAKES,
        "notes.txt": "Notes.",
        "lakes.py": EXERCISES,
        "week1.toml": ASSIGNMENT,
    }
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())
    return folder / "week1.toml"


def held_in(text, folder):
    """The names of the folder's files that a page or a notebook holds as data: addresses."""
    held = set(map(base64.b64decode, re.findall(r";base64,([A-Za-z0-9+/=]+)", text)))
    found = (path for path in folder.rglob("*.*") if path.read_bytes() in held)
    return {path.relative_to(folder).as_posix() for path in found}
