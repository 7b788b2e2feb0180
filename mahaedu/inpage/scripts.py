"""The editor's script and style, as a page includes them."""

import json
from pathlib import Path

from .packing import SHARES, edition

STATIC = Path(__file__).with_name("static")
_SCRIPTS = ["bytecode.js", "runtime.js", "highlight.js", "editor.js", "console.js", "examples.js"]


def editor_script() -> str:
    """JavaScript that defines ``window.mahaeduPython`` and makes a page's examples editable.

    It takes each piece of the runtime from the element with the id ``python-NAME``, or else from
    the script `piece_script` at ``python/NAME.js`` beside it.
    """
    shared = {"shares": SHARES, "edition": edition(), "worker": _static("worker.js")}
    return (
        f'window.mahaeduPython = (() => {{\n"use strict";\nconst SHARED = {json.dumps(shared)};\n'
        f"{''.join(map(_static, _SCRIPTS))}"
        "return { call, createConsole, limits, receive };\n})();\n"
    )


def editor_style() -> str:
    return _static("editor.css")


def piece_script(name: str, piece: str) -> str:
    """A piece of the runtime as a script, which hands it to the editor's."""
    return f'mahaeduPython.receive("{name}", "{piece}");\n'


def _static(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")
