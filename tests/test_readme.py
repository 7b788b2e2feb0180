import re
from pathlib import Path

import mahaedu as me
from mahaedu._tools.content import BOOK

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_example_prints_what_its_comments_say(capsys):
    exec(re.search(r"```python\n(.*?)```", README, re.DOTALL)[1], {})
    printed = capsys.readouterr().out
    assert re.search(r"C1 +1 .*\nC2 +7/3", printed)
    assert "1,924" in printed
    assert "True" in printed


def test_the_counts_are_the_books():
    assert f"{len(list(BOOK.glob('chapters/*.md')))} chapters" in README
    assert f"{len(me.widgets.__all__)} figures" in README
    in_the_book = [id for id in me.catalog().index if not id.startswith("exam-")]
    assert f"{len(in_the_book)} exercises" in README


def test_the_links_lead_to_files():
    targets = re.findall(r"\]\((.*?)\)", README)
    assert targets
    assert [target for target in targets if not (ROOT / target).is_file()] == []
