"""The wording, spellings and limits that the page's reader takes from Python."""

from . import grammar, judging, spellings
from .messages import MESSAGES


def shared() -> dict[str, object]:
    """The value of ``SHARED`` in reader.js and judge.js, where a replacement writes \\1 as $1."""

    def pairs(rewrites: dict[str, str]) -> list[tuple[str, str]]:
        return [(old, new.replace("\\", "$")) for old, new in rewrites.items()]

    return {
        "messages": MESSAGES,
        "escaped": list(spellings.ESCAPED.items()),
        "rewrites": pairs(spellings.REWRITES),
        "spellings": list(spellings.SPELLINGS.items()),
        "refusals": list(spellings.REFUSALS.items()),
        "oneNumber": pairs(spellings.ONE_NUMBER),
        "secondMeanings": [
            (old, new.replace("\\", "$"), message)
            for old, new, message in spellings.SECOND_MEANINGS
        ],
        "grouped": spellings.GROUPED,
        "restated": spellings.RESTATED,
        "whole": spellings.WHOLE,
        "unit": spellings.UNIT,
        "unitSpellings": list(spellings.UNIT_SPELLINGS.items()),
        "rising": spellings.RISING,
        "falling": spellings.FALLING,
        "maxLength": grammar.MAX_LENGTH,
        "maxDepth": grammar.MAX_DEPTH,
        "near": judging.NEAR,
        "tiny": judging.TINY,
    }
