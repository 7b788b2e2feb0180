"""Put a class page on the course's site, and give its link. All that is written here is public."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit

from mahaedu._tools.wheel import WHEEL_NAME
from mahaedu.course import files
from mahaedu.course.record import Record

from .sealing import key_hash, link_key

#: The site's folder for class pages. Each finds the book in the folder above.
FOLDER = "assignments"

# The first is in a built site, and the second in the folder from which GitHub Pages builds one.
_SIGNS_OF_A_SITE = ("_static", "course.toml")


@dataclass(frozen=True)
class Posting:
    """The ``page`` in the site's folder, and the ``link`` that opens it."""

    page: Path
    link: str

    def write(self, html: str, wheel: bytes) -> None:
        """The wheel goes beside the page, because the book's own is replaced by each upgrade."""
        files.write(self.page.with_name(WHEEL_NAME), wheel)
        files.write(self.page, html)


def check_site(site: Path, address: str, *private: Path) -> None:
    """Refuse a site where the page would not work, or which would publish a ``private`` path."""
    if not any((site / name).exists() for name in _SIGNS_OF_A_SITE):
        raise ValueError(
            f"{site} is not the course's site. Give the folder that `mahaedu book --out` wrote "
            "or, for GitHub Pages, the folder that holds course.toml."
        )
    for path in private:
        if path.resolve().is_relative_to(site.resolve()):
            raise ValueError(
                f"{path} is private, but it is inside the site's folder, {site.resolve()}, which "
                "is public. Keep it outside that folder."
            )
    if not address:
        raise ValueError(
            "To make the link, --site needs the site's address too. Put a line such as "
            'book = "https://example.edu/stat301" in course.toml, beside the assignments\' '
            "folders, or give the address with --book."
        )
    parts = urlsplit(_root(address))
    if parts.scheme != "https" and parts.hostname not in ("localhost", "127.0.0.1"):
        raise ValueError(
            f"Browsers will not decrypt a class page at {address}. Give an address that starts "
            "with https://."
        )
    if not parts.hostname or parts.query or parts.fragment or parts.path.endswith(".html"):
        raise ValueError(
            f"{address} is not the address of a site's folder. Give one such as "
            "https://example.edu/stat301, with no page's name after it."
        )


def place(site: Path, folder: Path, record: Record) -> Posting:
    """Where an assignment's page goes: where it is already, or else under its folder's name."""
    code = key_hash(record).encode()
    posted = (page for page in sorted((site / FOLDER).glob("*.html")) if code in page.read_bytes())
    page = next(posted, None)
    if page is None:
        name = files.file_name(folder.resolve().name).lower() or "assignment"
        page = site / FOLDER / f"{name}.html"
        if page.exists():
            raise ValueError(
                f"{page} is the page of another assignment, whose link would stop working. Give "
                "--out a folder with another name, or delete that page if it is finished with."
            )
    address = f"{_root(record.book)}/{FOLDER}/{quote(page.name)}"
    return Posting(page, f"{address}#{link_key(record)}")


def _root(address: str) -> str:
    """The address may have been copied from the book's first page."""
    return address.removesuffix("index.html").rstrip("/")
