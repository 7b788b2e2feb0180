"""The wording of feedback, kept in one file that Python and the page both use."""

import json
from pathlib import Path

MESSAGES: dict[str, str] = json.loads(Path(__file__).with_name("messages.json").read_bytes())


def say(key: str, /, *values: object, **named: object) -> str:
    return MESSAGES[key].format(*values, **named)


class Unreadable(ValueError):
    """An answer that cannot be read, which is not the same as a wrong one."""

    def __init__(self, key: str, /, *values: object, **named: object) -> None:
        super().__init__(say(key, *values, **named))
        self.key = key
