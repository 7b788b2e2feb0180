"""Reading a choice, or an order, from the labels of the options."""

import re

from mahaedu.practice.parts import Part

from .grammar import MAX_LENGTH
from .messages import Unreadable
from .spellings import FALLING, RISING


def read_labels(part: Part, text: str) -> str:
    """The label chosen, or all the labels in order."""
    if len(text) > MAX_LENGTH:
        raise Unreadable("long", limit=MAX_LENGTH)
    found = _choice(part, text) if part.kind == "choice" else _order(part, text)
    if not found:
        raise Unreadable(part.kind, labels=", ".join(part.labels))
    return ", ".join(found)


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9_]+", text.lower())


def _choice(part: Part, text: str) -> list[str]:
    """The one option that the text names: "B", "B. Drop weight", "Drop weight" or "line 3"."""
    if text in part.options:
        return [part.labels[part.options.index(text)]]
    words = _words(text)
    by_word = {label.lower(): label for label in part.labels}
    nouns = ["option", "answer", "choice", *re.findall(r"([a-z]{4,})", part.prompt.lower())]
    if len(words) == 2 and words[0] in nouns:
        words = words[1:] if words[1] in by_word else words
    if len(words) == 1 and words[0] in by_word:
        return [by_word[words[0]]]
    named = [
        label
        for label, option in zip(part.labels, map(_words, part.options), strict=False)
        if words and words in (option, [label.lower(), *option][: len(words)])
    ]
    return named if len(named) == 1 else []


def _order(part: Part, text: str) -> list[str]:
    """The labels as listed, or reversed where < or > runs against the order that is asked for."""
    words, asked = _words(text), part.prompt.lower()
    by_word = {label.lower(): label for label in part.labels}
    if len(words) == 1:  # Single letters may be run together, as in "bca".
        words = list(words[0])
    signs = set(re.findall("[<>=←]", re.sub("[-=]+>", "", text)))
    if sorted(words) != sorted(by_word) or signs not in (set(), {"<"}, {">"}):
        return []
    falling = re.search(FALLING, asked)
    has_sizes = falling or re.search(RISING, asked) or part.labels == part.options
    backwards = has_sizes and ("<" if falling else ">") in signs
    return [by_word[word] for word in (reversed(words) if backwards else words)]
