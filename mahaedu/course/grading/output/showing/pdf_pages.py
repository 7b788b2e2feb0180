"""Draw a PDF's pages as pictures. A browser's own viewer would run the scripts in it.

This is a program, run once for each PDF, so that one which hangs or crashes PDFium stops nothing
else. It reads the PDF from its input, prints the number of pages, and draws them into a folder.
"""

import sys
from pathlib import Path

MAX_PAGES = 100
WIDTH = 1_200  # Ten-point type on an upright page is then 20 pixels high.
MAX_HEIGHT = 8_000
SUFFIX = ".jpg"
LOCKED = "locked"


def draw(content: bytes, folder: Path) -> None:
    """Write ``001.jpg`` and so on, each in one step."""
    import pypdfium2 as pdfium

    try:
        document = pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        print(LOCKED if "password" in str(error) else 0)
        return
    print(len(document), flush=True)
    document.init_forms()  # What was typed into a form is drawn. This build has no JavaScript.
    for index in range(min(len(document), MAX_PAGES)):
        page = document[index]
        width, height = page.get_size()
        picture = page.render(scale=min(WIDTH / width, MAX_HEIGHT / height), rev_byteorder=True)
        picture.to_pil().save(folder / "partial", "JPEG", quality=75)
        (folder / "partial").replace(folder / f"{index + 1:03}{SUFFIX}")
        page.close()


if __name__ == "__main__":
    draw(sys.stdin.buffer.read(), Path(sys.argv[1]))
