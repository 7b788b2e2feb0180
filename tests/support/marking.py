"""A marker at work in the marking page."""


def save(page, folder):
    with page.expect_download() as download:
        page.keyboard.press("Control+s")
    download.value.save_as(folder / download.value.suggested_filename)
    return folder / download.value.suggested_filename
