"""A Word document's paragraphs, tables and pictures, without their layout."""

import base64
import io
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath
from xml.etree import ElementTree

from markupsafe import Markup, escape

from mahaedu.course.answers.any_file import MAX_FILE_BYTES

_PICTURES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif"}
_AROUND = {"p": "<p>{}</p>", "tbl": "<table>{}</table>", "tr": "<tr>{}</tr>", "tc": "<td>{}</td>"}
# Word keeps a second copy of a text box for older programs, and the text that was moved away.
_UNSEEN = ("Fallback", "moveFrom", "pPr")
_SPACES = {"tab": " ", "br": Markup("<br>")}


def word_pieces(content: bytes) -> Iterator[Markup]:
    """Each paragraph or table of a ``.docx`` file, and then its footnotes."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(member.file_size for member in archive.infolist()) > 2 * MAX_FILE_BYTES:
        raise ValueError("It is too large to unpack.")

    def part(name: str) -> ElementTree.Element:
        is_there = f"word/{name}" in archive.namelist()
        return ElementTree.fromstring(archive.read(f"word/{name}") if is_there else "<none/>")

    targets = {each.get("Id"): each.get("Target", "") for each in part("_rels/document.xml.rels")}

    def picture(node: ElementTree.Element) -> Markup:
        target = next((targets[key] for key in node.attrib.values() if key in targets), "")
        name = str(PurePosixPath("/word", target)).lstrip("/")
        kind = _PICTURES.get(PurePosixPath(name).suffix.lower())
        if not kind or name not in archive.namelist():
            return Markup('<span class="soft">[A picture that cannot be shown here.]</span>')
        encoded = base64.b64encode(archive.read(name)).decode()
        return Markup('<img src="data:image/{};base64,{}" alt="A figure">').format(kind, encoded)

    def shown(node: ElementTree.Element) -> Markup:
        tag = node.tag.rpartition("}")[2]
        if tag == "t" or tag in _SPACES:
            return escape(_SPACES.get(tag, node.text or ""))
        if tag in ("blip", "imagedata", "chart"):
            return picture(node)
        inside = Markup() if tag in _UNSEEN else Markup().join(map(shown, node))
        return Markup(_AROUND.get(tag, "{}")).format(inside)

    yield Markup(
        '<p class="soft">[This is a Word document without its layout. A formula loses its '
        "fractions and powers, so check any in the original.]</p>"
    )
    yield from map(shown, part("document.xml").iterfind("{*}body/*"))
    yield shown(part("footnotes.xml"))
