"""The built site, for the tests of the book.

``MAHAEDU_PAGES="03 04" pytest ...`` builds and tests only the pages whose names have those words.
"""

import os
from functools import cache

import pytest
from bs4 import BeautifulSoup
from filelock import FileLock

from mahaedu.publish import BuildError, build_site
from mahaedu.publish.edition import choose

ONLY = os.environ.get("MAHAEDU_PAGES", "").split()


def pages():
    """List the pages under test, for parametrising. A missing page fails the build, not this."""
    try:
        return choose(only=ONLY).pages
    except BuildError:
        return ["index"]


class Page:
    def __init__(self, path):
        self.path = path
        self.url = path.as_uri()
        self.soup = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
        self.article = self.soup.select_one("article")

    @property
    def text(self):
        """The prose, captions and outputs, without the code."""
        return self._text_without(".cell_input")

    @property
    def prose(self):
        """The prose and captions alone."""
        return self._text_without(".cell_input, .cell_output > :not(figure)")

    def _text_without(self, selector):
        """Words are separated by single spaces, and a minus sign is an ASCII hyphen."""
        article = self.article.__copy__()
        for element in article.select(f"{selector}, script, style, .headerlink"):
            element.extract()
        return " ".join(article.get_text().replace("−", "-").split())


class Site:
    def __init__(self, folder):
        self.folder = folder
        self.page = cache(self._page)

    def _page(self, word):
        """The page with this name, or the only one with this word in its name."""
        (name,) = [word] if word in pages() else [name for name in pages() if word in name]
        return Page(self.folder / f"{name}.html")


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The site, built once a run: xdist's workers share their parent's folder."""
    shared = tmp_path_factory.getbasetemp()
    if os.environ.get("PYTEST_XDIST_WORKER"):
        shared = shared.parent
    with FileLock(shared / "site.lock"):
        if not (shared / "site").exists():
            build_site(shared / "site", only=ONLY)
    return Site(shared / "site")
