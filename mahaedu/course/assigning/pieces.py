"""The long pieces of what students get, such as a picture, which a class page holds only once.

A labelled gap takes each piece's place, and ``templates/class/opening.js`` fills the gaps.
"""

import hashlib
import re

_MARK = "\ue001"  # a character that Unicode leaves unused
_GAP = re.compile(f"{_MARK}([0-9a-f]{{32}})")
_LONG = 2_000
# A file is a long run of base64, and a table in Python is a long line.
_FILE = re.compile(rf"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{{{_LONG},}}")


class Pieces(dict[str, str]):
    """Each piece by its label.

    >>> pieces = Pieces()
    >>> short = [pieces.taken_from(f"{name}: {'A' * 5000}") for name in ("one", "two")]
    >>> len(pieces), len(short[0])
    (1, 38)
    """

    def taken_from(self, text: str) -> str:
        """The text with a gap for each long piece."""
        lines = _FILE.sub(lambda found: self._gap(found[0]), text).split("\n")
        return "\n".join(
            self._gap(line) if len(line) >= _LONG and _MARK not in line else line for line in lines
        )

    def labels_in(self, *texts: str) -> list[str]:
        """The pieces that fill these texts' gaps."""
        return sorted({label for text in texts for label in _GAP.findall(text) if label in self})

    def _gap(self, piece: str) -> str:
        label = hashlib.sha256(piece.encode()).hexdigest()[:32]
        self.setdefault(label, piece)
        return _MARK + label
