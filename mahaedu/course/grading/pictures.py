"""Make students' pictures small enough for a whole class's to go into one page."""

import base64
import io
import warnings

from PIL import Image, ImageOps

MAX_UNCHANGED_CHARACTERS = 200_000
LONGEST_SIDE = 1_600  # Handwriting on a whole page can still be read.

_BROWSERS_SHOW = tuple(f"data:image/{kind};" for kind in ("png", "jpeg", "gif", "webp"))


def for_page(picture: str) -> str:
    """A data URL that a browser can show, or nothing if the picture cannot be opened."""
    if len(picture) <= MAX_UNCHANGED_CHARACTERS and picture.startswith(_BROWSERS_SHOW):
        return picture
    try:
        content = io.BytesIO(base64.b64decode(picture.partition(",")[2]))
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
            image = Image.open(content, formats=["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"])
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        upright = ImageOps.exif_transpose(image).convert("RGBA")
    except Exception:  # A damaged picture can raise almost anything.
        return ""
    on_white = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
    small = io.BytesIO()
    on_white.convert("RGB").save(small, "JPEG", quality=70)
    return f"data:image/jpeg;base64,{base64.b64encode(small.getvalue()).decode()}"
