"""Give readers their own copies of the notebooks, and open JupyterLab on them."""

import os
from dataclasses import dataclass
from pathlib import Path

from mahaedu.publish.sources import NOTEBOOKS

_LAB_OPTIONS = [
    "--ServerApp.ip=127.0.0.1",
    "--ServerApp.allow_root=True",  # in a container, the reader is often root
    "--ServerApp.log_level=ERROR",  # the address is still shown
    "--LabApp.news_url=None",  # these three would call out to the internet
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


@dataclass(frozen=True)
class Copied:
    """The notebooks written into `folder`, and those left alone because they differ."""

    folder: Path
    written: tuple[Path, ...]
    kept: tuple[Path, ...]

    def __str__(self) -> str:
        text = f"Your notebooks are in {self.folder} ({len(self.written)} newly copied)."
        if self.kept:
            text += (
                f" Kept your own version of {len(self.kept)}."
                " For a fresh copy of one, rename yours and run this again."
            )
        return text


def copy_notebooks(site: Path, folder: Path) -> Copied:
    """Copy a built site's notebooks into `folder`, never touching a file that is there."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Name a folder for the notebooks.")
    written, kept = [], []
    for source in sorted((site / NOTEBOOKS).rglob("*.ipynb")):
        target, content = folder / source.relative_to(site / NOTEBOOKS), source.read_bytes()
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with target.open("xb") as file:
                file.write(content)
            written.append(target)
        except FileExistsError:
            if not target.is_file() or target.read_bytes() != content:
                kept.append(target)
    return Copied(folder, tuple(written), tuple(kept))


def open_lab(folder: Path) -> int:
    """Run JupyterLab in `folder`, for this computer alone, until the reader stops it."""
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # the kernel must be the Python that has mahaedu
    from jupyterlab.labapp import LabApp

    options = [*_LAB_OPTIONS, f"--ServerApp.root_dir={folder.resolve()}"]
    LabApp.launch_instance(argv=[*options, str(folder.resolve() / "index.ipynb")])
    return 0
