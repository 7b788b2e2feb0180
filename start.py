"""Set up mahaedu in this folder, with nothing but Python 3.11+ and pip, and run it.

    python start.py book    build the book and open it
    python start.py lab     open the chapters as notebooks
    python start.py test    run the quick tests; with --slow, the others
    python start.py setup   only install, everything

The first run makes .venv and installs what that command needs; later runs start at once.
Any other words are passed on, as in ``python start.py book --pdf book.pdf``.
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "mahaedu-installed.txt"
OLDEST = (3, 11)
UV = "uv==0.14.0"


def run(*command: object, folder: "Path | None" = None) -> int:
    with subprocess.Popen([str(word) for word in command], cwd=folder) as process:
        while True:
            try:
                return process.wait()
            except KeyboardInterrupt:
                pass  # the command got Ctrl+C too, and decides for itself when to stop


def requirements(command: str) -> "list[str]":
    """What a command needs: JupyterLab only for the lab, and the test tools only for tests."""
    import tomllib  # not at the top, so that an older Python gets as far as its message

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    if command in ("test", "setup"):
        return project["dependencies"] + project["optional-dependencies"]["dev"]
    needs_lab = command == "lab"
    return [line for line in project["dependencies"] if needs_lab or "jupyterlab" not in line]


def set_up(needed: "list[str]") -> None:
    """Install into .venv, unless that was done in this folder for these requirements."""
    files = [(ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")]
    wanted = {hashlib.sha256(b"".join([os.fsencode(ROOT), *files])).hexdigest(), *needed}
    if STAMP.exists() and wanted <= set(STAMP.read_text(encoding="utf-8").splitlines()):
        return
    print(f"Installing the packages into {VENV}. This happens once.", flush=True)
    if run(sys.executable, "-m", "venv", VENV):
        sys.exit("Could not make .venv. On Debian or Ubuntu, install python3-venv first.")
    pip = [PYTHON, "-m", "pip", "--disable-pip-version-check", "install", "--no-compile"]
    uv = [PYTHON, "-m", "uv", "pip", "install", "--quiet"]
    # uv is several times quicker. It does not read pip's settings, which some networks need.
    if run(*pip, "--quiet", UV) or not install(uv, needed):
        print("uv could not install the packages, so pip will.", flush=True)
        if not install(pip, needed):
            sys.exit("The installation failed; pip's message is above. Run this again to resume.")
    STAMP.write_text("\n".join(sorted(wanted)), encoding="utf-8")


def install(installer: "list[object]", needed: "list[str]") -> bool:
    steps = (["-c", "constraints.txt", *needed], ["--no-deps", "-e", "."])
    return not any(run(*installer, *step, folder=ROOT) for step in steps)


def main(words: "list[str]") -> int:
    if sys.version_info < OLDEST:
        sys.exit(f"mahaedu needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if not words or words[0] in ("-h", "--help"):
        print(__doc__)
        return 0
    set_up(requirements(words[0]))
    if words[0] == "setup":
        return 0
    if words[0] == "test":
        chosen = ["-m", "slow" if "--slow" in words else "not slow"]
        rest = [word for word in words[1:] if word != "--slow"]
        # Slow tests differ greatly in length, so a process that has finished takes over some more.
        chosen += ["--dist", "worksteal"] * ("slow" in chosen)
        return run(PYTHON, "-m", "pytest", "-n", "2", *chosen, *rest, folder=ROOT)
    return run(PYTHON, "-Pc", "from mahaedu.cli import app; app(prog_name='mahaedu')", *words)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
