"""Keep what functions returned, so that a regrade or a resumed run need not run them again."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import mahaedu
from mahaedu.course import files
from mahaedu.course.grading.scoring import Runner

from .parent import Job, Sandbox


def remembering(sandbox: Sandbox, folder: Path) -> Runner:
    """The sandbox's ``run``, with its replies kept in this folder."""

    def run(jobs: Sequence[Job]) -> list[dict[str, Any]]:
        name = hashlib.sha256(json.dumps([mahaedu.__version__, jobs]).encode()).hexdigest()
        path = folder / f"{name[:32]}.json"
        try:
            return list(json.loads(path.read_bytes()))
        except (OSError, ValueError):
            replies = sandbox.run(jobs)
        text = json.dumps(replies)
        # An error or a timeout may be this machine's fault, so it is tried afresh each time.
        if '"error"' not in text and '"stopped"' not in text:
            files.write(path, text)
        return replies

    return run
