"""The ``book`` command, and the script that installs and starts it."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from mahaedu import publish
from mahaedu.cli import app

START = Path(__file__).parents[2] / "start.py"


def test_help_imports_nothing_heavy():
    code = "from mahaedu.cli import app; app(['--help'])"
    done = subprocess.run([sys.executable, "-X", "importtime", "-c", code], capture_output=True)
    imported = {line.split()[-1] for line in done.stderr.decode().splitlines()}
    assert b"book" in done.stdout
    assert "typer" in imported
    assert not imported & {"numpy", "sympy", "pandas", "sphinx", "nbformat", "playwright"}


def test_a_folder_in_use_gets_a_plain_message(tmp_path):
    (tmp_path / "thesis.txt").touch()
    result = CliRunner().invoke(app, ["book", "--out", str(tmp_path), "--only", "bibliography"])
    assert result.exit_code == 1
    assert "Choose a new or empty folder" in result.output
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_lab_refuses_a_file_before_it_builds(monkeypatch):
    monkeypatch.setattr(publish, "start_copying", lambda *_: pytest.fail("built"))
    monkeypatch.chdir(START.parent)
    assert "is a file" in CliRunner().invoke(app, ["lab", START.name]).output


def test_on_another_port_the_reader_is_told_where_their_progress_is(tmp_path, monkeypatch):
    server = publish.local_server(tmp_path, port=0)
    monkeypatch.setattr(publish.Viewer, "wait", lambda self: None)
    monkeypatch.setattr(publish, "build_site", lambda *_, **__: tmp_path)
    monkeypatch.setattr("mahaedu.publish.site.serve.local_server", lambda site: server)
    monkeypatch.setattr("webbrowser.open", lambda url: None)
    output = CliRunner().invoke(app, ["book"]).output
    assert f":{server.server_port}/" in output
    assert "8642, is busy" in output


@pytest.fixture
def start(tmp_path):
    """The script's `main` in an empty project, and the commands that it would have run."""
    (tmp_path / "start.py").write_bytes(START.read_bytes())
    for name in ("pyproject.toml", "constraints.txt"):
        (tmp_path / name).write_bytes(START.with_name(name).read_bytes())
    main, commands = runpy.run_path(str(tmp_path / "start.py"))["main"], []

    def pretend(*command, folder=None):
        commands.append(" ".join(map(str, command[1:])))
        main.__globals__["PYTHON"].parent.mkdir(parents=True, exist_ok=True)
        main.__globals__["PYTHON"].touch()
        return int("install" in command and (tmp_path / "offline").exists())

    main.__globals__["run"] = pretend
    return main, commands


def test_start_installs_what_is_needed_once_and_again_when_that_changes(start, tmp_path):
    main, commands = start
    main(["book", "--out", "site"])
    assert commands[-1].endswith("book --out site")
    assert "jupyter-book" in " ".join(commands)
    assert not re.search(
        "jupyterlab|playwright|pytest", " ".join(commands).replace(str(tmp_path), "")
    )
    main(["setup"])
    assert "playwright" in commands[-2]
    commands.clear()
    main(["test", "-q"])
    assert commands == ["-m pytest -n 2 -m not slow -q"]
    (tmp_path / "constraints.txt").write_text("numpy==2.1", encoding="utf-8")
    main(["book"])
    assert "install" in commands[-2]


def test_start_tries_a_failed_installation_again(start, tmp_path):
    main, commands = start
    (tmp_path / "offline").touch()
    with pytest.raises(SystemExit, match="installation failed"):
        main(["book"])
    (tmp_path / "offline").unlink()
    commands.clear()
    main(["book"])
    assert any("-e ." in command for command in commands)
