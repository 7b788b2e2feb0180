"""The manual's pages, and the commands and files in them."""

import re

from mahaedu._tools.content import BOOK


def page(name):
    return (BOOK / "manual" / f"{name}.md").read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)
