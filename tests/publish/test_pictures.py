import base64
import io

import numpy as np
from PIL import Image

import mahaedu as me
from mahaedu.publish.pages.pictures import shrink


def pixels(text):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(text))).convert("RGB"), dtype=int)


def test_a_picture_shrinks_without_visibly_changing():
    output, _ = me.widgets.EllipseExplorer()._repr_mimebundle_()
    before = output["image/png"]
    shrink(output)
    assert len(output["image/png"]) < len(before) / 2
    assert np.abs(pixels(output["image/png"]) - pixels(before)).max() <= 10
    assert output["image/png"] in output["text/html"]
