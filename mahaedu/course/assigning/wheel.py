"""The course's copy of mahaedu: a wheel packed from the running package, with no network.

Students and Gradescope then have exactly the instructor's version, whether the instructor
works from a checkout or from an installed wheel.
"""

import base64
import hashlib
import tomllib
from importlib.metadata import Distribution, distribution
from pathlib import Path

import mahaedu
from mahaedu.content import BOOK, EXERCISES
from mahaedu.course.files import zipped

WHEEL_NAME = f"mahaedu-{mahaedu.__version__}-py3-none-any.whl"

_INFO = f"mahaedu-{mahaedu.__version__}.dist-info"
_WHEEL = b"Wheel-Version: 1.0\nGenerator: mahaedu\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def build_wheel() -> bytes:
    """The content of the file :data:`WHEEL_NAME`."""
    members = {
        **_files(Path(mahaedu.__file__).parent, "mahaedu"),
        **_files(BOOK, "mahaedu/_book"),
        **_files(EXERCISES, "mahaedu/_exercises"),
        f"{_INFO}/WHEEL": _WHEEL,
    }
    installed = distribution("mahaedu")
    members[f"{_INFO}/METADATA"] = _metadata(installed).encode("utf-8")
    for name in ("entry_points.txt", "licenses/LICENSE"):
        if text := installed.read_text(name):
            members[f"{_INFO}/{name}"] = text.encode("utf-8")
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in members.items()]
    members[f"{_INFO}/RECORD"] = "".join([*record, f"{_INFO}/RECORD,,\n"]).encode("utf-8")
    return zipped(members)


def _metadata(installed: Distribution) -> str:
    """In a checkout, the dependencies may have changed since it was installed."""
    project = BOOK.parent / "pyproject.toml"
    if not project.is_file():
        return installed.read_text("METADATA") or ""
    stated = tomllib.loads(project.read_text(encoding="utf-8"))["project"]
    lines = ["Metadata-Version: 2.1", "Name: mahaedu", f"Version: {mahaedu.__version__}"]
    lines.append(f"Requires-Python: {stated['requires-python']}")
    lines += [f"Requires-Dist: {requirement}" for requirement in stated["dependencies"]]
    return "\n".join([*lines, ""])


def _files(folder: Path, prefix: str) -> dict[str, bytes]:
    """What belongs to the package: not caches, builds, or a course kept inside a checkout."""
    files: dict[str, bytes] = {}
    if (folder / "record.json").exists():
        return files
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in ("__pycache__", "_build"):
            continue
        if path.is_dir():
            files |= _files(path, f"{prefix}/{path.name}")
        else:
            files[f"{prefix}/{path.name}"] = path.read_bytes()
    return files


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
