import shutil
from pathlib import Path

import pytest

from mahaedu.publish import BuildError
from mahaedu.publish.site import folder


def make(path, **files):
    path.mkdir(exist_ok=True)
    for name, text in files.items():
        (path / name).write_text(text, encoding="utf-8")
    return path


def contents(path):
    return {p.name: p.read_text(encoding="utf-8") for p in path.iterdir() if p.name[0] != "."}


def test_a_rebuild_replaces_its_own_files_and_keeps_the_users(tmp_path):
    out = tmp_path / "out"
    folder.install(make(tmp_path / "first", page="old", gone="old"), out, "first")
    make(out, CNAME="mine")
    folder.install(make(tmp_path / "second", page="new"), out, "second")
    assert contents(out) == {"page": "new", "CNAME": "mine"}
    assert folder.is_current(out, "second")
    assert not folder.is_current(out, "first")
    (out / "page").unlink()
    assert not folder.is_current(out, "second")


def test_another_folder_or_a_file_is_refused_untouched(tmp_path):
    out, built = make(tmp_path / "out", thesis="mine"), make(tmp_path / "built", page="new")
    for target in (out, out / "thesis"):
        with pytest.raises(BuildError, match="not a site built by mahaedu"):
            folder.install(built, target, "key")
    assert contents(out) == {"thesis": "mine"}


def test_a_folder_under_a_file_is_refused_before_the_build(tmp_path):
    with pytest.raises(BuildError, match="thesis is a file"):
        folder.is_current(make(tmp_path, thesis="mine") / "thesis" / "site", "key")


def test_a_new_page_does_not_replace_a_file_of_the_users(tmp_path):
    out = tmp_path / "out"
    folder.install(make(tmp_path / "first", page="old"), out, "first")
    make(out, notes="mine")
    with pytest.raises(BuildError, match="overwrite your file"):
        folder.install(make(tmp_path / "second", page="new", notes="new"), out, "second")
    assert contents(out) == {"page": "old", "notes": "mine"}


def test_a_fresh_git_checkout_counts_as_empty(tmp_path):
    (tmp_path / "out" / ".git").mkdir(parents=True)
    folder.install(make(tmp_path / "built", page="new"), tmp_path / "out", "key")
    assert contents(tmp_path / "out") == {"page": "new"}
    assert (tmp_path / "out" / ".git").is_dir()


def test_a_version_1_record_is_read(tmp_path):
    shutil.copyfile(Path(__file__).with_name("site-record-v1.json"), tmp_path / folder.RECORD)
    (tmp_path / "index.html").touch()
    assert folder.is_current(tmp_path, "abc")


@pytest.mark.parametrize("record", ['{"version": 2}', "<<<<<<< HEAD", "[]"])
def test_a_newer_or_damaged_record_is_refused(tmp_path, record):
    (tmp_path / folder.RECORD).write_text(record, encoding="utf-8")
    with pytest.raises(BuildError, match="empty folder"):
        folder.is_current(tmp_path, "abc")
