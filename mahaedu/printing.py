"""Print HTML to PDF with a browser that is already on the computer."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

SECONDS = 1800
_ON_THE_PATH = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "brave-browser",
]
_MAC_NAMES = ["Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser"]
_WINDOWS_ROOTS = ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"]
_WINDOWS_PROGRAMS = [
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "BraveSoftware/Brave-Browser/Application/brave.exe",
]
_OPTIONS = [
    "--headless",
    "--no-sandbox",  # it cannot start in a container, and the page is our own
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--password-store=basic",  # these two keep it from asking for the user's keychain
    "--use-mock-keychain",
    "--no-pdf-header-footer",
    "--disable-pdf-tagging",  # it would tag each of a formula's hundreds of boxes
    # The page's clock skips ahead whenever it is idle, so its scripts finish and nothing waits.
    "--virtual-time-budget=60000",
]


def find_browser() -> str:
    """Return the path of Chromium, Chrome, Edge or Brave, or the one in ``MAHAEDU_BROWSER``."""
    if chosen := os.environ.get("MAHAEDU_BROWSER"):
        if path := shutil.which(chosen):
            return path
        raise ValueError(f"MAHAEDU_BROWSER is {chosen!r}, which is not a program. Correct it.")
    roots = [os.environ[name] for name in _WINDOWS_ROOTS if name in os.environ]
    places = [
        *_ON_THE_PATH,
        *(f"/Applications/{name}.app/Contents/MacOS/{name}" for name in _MAC_NAMES),
        *(str(Path(root, program)) for program in _WINDOWS_PROGRAMS for root in roots),
    ]
    if path := next(filter(None, map(shutil.which, places)), None):
        return path
    raise ValueError(
        "A PDF is printed by a browser, and no Chromium, Chrome, Edge or Brave was found. "
        "Install one, or put its path in the environment variable MAHAEDU_BROWSER."
    )


def print_pdf(html: str) -> bytes:
    """Return a whole HTML document as a PDF, printed once its scripts have run.

    The document's own ``@page`` rules set the paper, the margins and what stands in them, such as
    ``@bottom-center { content: counter(page) }``. It may load other files by ``file:`` address.
    """
    browser = find_browser()
    with tempfile.TemporaryDirectory(prefix="mahaedu-", ignore_cleanup_errors=True) as scratch:
        page, pdf, profile = (Path(scratch, name) for name in ("page.html", "page.pdf", "profile"))
        page.write_text(html, encoding="utf-8-sig")  # the mark tells the browser the encoding
        files = [f"--user-data-dir={profile}", f"--print-to-pdf={pdf}", page.as_uri()]
        try:
            done = subprocess.run(
                [browser, *_OPTIONS, *files],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise ValueError(f"{browser} did not finish printing in {SECONDS} seconds.") from None
        if not pdf.is_file():
            said = done.stderr.decode(errors="replace").strip()[-500:]
            raise ValueError(f"{browser} could not print. It said: {said or 'nothing'}")
        return pdf.read_bytes()
