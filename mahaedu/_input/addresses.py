"""Check a web address that a user has typed."""

import re


def web_address(text: object, where: str) -> str:
    """The text, which must be a web address. ``where`` names the setting for the error.

    >>> web_address(" https://example.edu/stat301", "book")
    'https://example.edu/stat301'
    """
    if not isinstance(text, str) or not re.match(r"https?://[^/\s]", text.strip()):
        raise ValueError(f"{where} must be an address that starts with https://.")
    return text.strip()
