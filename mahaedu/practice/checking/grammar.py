"""The grammar of typed answers. Text becomes a list of steps; nothing is ever run as Python.

``static/reader.js`` reads the same language in the page.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import accumulate, chain
from typing import Any

from lark import Lark, Transformer, UnexpectedInput

from .messages import Unreadable
from .spellings import ESCAPED, GROUPED, REFUSALS, REWRITES, SPELLINGS

MAX_LENGTH = 2000
MAX_DEPTH = 20
FUNCTIONS = ("sqrt", "abs", "exp", "ln", "log10", "log2", "log")
CONSTANTS = ("pi", "e")

# Steps are in postfix order: 1 + 2 is ("number", 1.0), ("number", 2.0), ("operator", "+").
# A flat list needs no recursion, however long the answer.
Steps = tuple[tuple[str, Any], ...]

_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_GRAMMAR = rf"""
?rows: row (";" row)*           -> items
?row: sum ("," sum)*            -> items
?sum: product
    | sum "+" product           -> add
    | sum "-" product           -> subtract
?product: signed
    | product "*" signed        -> multiply
    | product "/" signed        -> divide
    | product factor            -> multiply
?signed: atom
    | atom "^" signed           -> power
    | "-" signed                -> negate
    | "+" signed
?factor: symbolic
    | symbolic "^" signed       -> power
?atom: symbolic
    | NUMBER                    -> number
    | NUMBER "%"                -> percent
?symbolic: "(" rows ")"
    | FUNCTION atom             -> call
    | NAME                      -> name

FUNCTION.2: /({"|".join(FUNCTIONS)})\b/
NAME: /[a-z][a-z0-9]*/
NUMBER: /{_NUMBER}/
%ignore " "
"""


@lru_cache(maxsize=4096)
def tidy(text: str) -> str:
    """One spelling for each symbol, without a leading label such as ``D^2 =``."""
    if len(text) > MAX_LENGTH:
        raise Unreadable("long", limit=MAX_LENGTH)
    text = text.lower()
    for typed, meant in ESCAPED.items():
        text = text.replace(typed, meant)
    for pattern, meant in REWRITES.items():
        text = re.sub(pattern, meant, text, flags=re.ASCII)
    for typed, meant in SPELLINGS.items():
        text = text.replace(typed, meant)
    for pattern, reason in REFUSALS.items():
        if re.search(pattern, text, flags=re.ASCII):
            raise Unreadable(reason)
    text = text.replace("·", "*").rpartition("=")[2].strip(" \n").rstrip(" ,;.")
    text = re.sub(" +", " ", text)
    return re.sub(r"(?<=[a-z0-9.)%]) ?\n[ \n]*(?=[^ \n)])", ";", text).replace("\n", " ")


def decimal_commas(text: str) -> str:
    """Read ``2,33`` and ``1,234.5``, but refuse ``1,528``, which is two different numbers."""
    text = re.sub(GROUPED, lambda found: found[0].replace(found[1], ""), text)
    if found := re.search(r"(?<![0-9.])[1-9][0-9]{0,2},[0-9]{3}(?![0-9])", text):
        raise Unreadable("ambiguous", number=found[0])
    return re.sub(r"(?<=[0-9]),(?=[0-9])", ".", text)


@lru_cache(maxsize=4096)
def parse(text: str, variables: tuple[str, ...] = ()) -> Steps:
    """The steps of a tidied text, in which only these variables may appear."""
    depths = [0, *accumulate((symbol == "(") - (symbol == ")") for symbol in text)]
    if max(depths) > MAX_DEPTH:
        raise Unreadable("deep", limit=MAX_DEPTH)
    if min(depths) < 0 or depths[-1]:
        raise Unreadable("brackets")
    try:
        steps: Any = _parser().parse(_separate_names(text, variables))
    except UnexpectedInput:
        raise Unreadable("syntax") from None
    return steps


def _separate_names(text: str, variables: tuple[str, ...]) -> str:
    """Split ``2ab`` into ``2 a b`` and ``sqrt2`` into ``sqrt 2``, and refuse unknown names."""
    known = [*variables, *FUNCTIONS, *CONSTANTS]
    piece = "|".join([*sorted(known, key=len, reverse=True), "[0-9]+"])

    def separate(found: re.Match[str]) -> str:
        word = found[1]
        if word is None:
            return found[0]
        pieces = re.findall(piece, word)
        if "".join(pieces) != word:
            raise Unreadable("name", name=word[:30], known=", ".join(known))
        return " " + " ".join(pieces)

    return re.sub(rf"{_NUMBER}|([a-z][a-z0-9]*)", separate, text)


def _then(*step: str) -> Callable[[Any, list[Steps]], Steps]:
    return lambda _, operands: (*chain(*operands), (step[0], step[1]))


class _ToSteps(Transformer):
    add, subtract = _then("operator", "+"), _then("operator", "-")
    multiply, divide = _then("operator", "*"), _then("operator", "/")
    power, negate = _then("operator", "^"), _then("call", "-")

    def number(self, tokens: list[str]) -> Steps:
        return (("number", float(tokens[0])),)

    def percent(self, tokens: list[str]) -> Steps:
        return (("number", float(tokens[0]) / 100),)

    def name(self, tokens: list[str]) -> Steps:
        return (("name", str(tokens[0])),)

    def call(self, children: list[Any]) -> Steps:
        return (*children[1], ("call", str(children[0])))

    def items(self, children: list[Steps]) -> Steps:
        return children[0] if len(children) == 1 else (*chain(*children), ("list", len(children)))


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="rows", parser="lalr", lexer="basic", transformer=_ToSteps())
