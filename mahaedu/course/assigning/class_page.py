"""One page for the whole class, from which each student downloads their own notebook by id.

The page lists nobody. Stretching an id with PBKDF2 gives both the label under which its notebook
is filed and the AES-GCM key that opens it. ``templates/bundle.js`` does the same in the browser.
"""

import base64
import hashlib
import zlib
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from mahaedu.course.lms.roster import id_key
from mahaedu.course.record import Record
from mahaedu.course.templating import render
from mahaedu.progress import Progress
from mahaedu.wheel import WHEEL_NAME

ITERATIONS = 50_000


def page(
    record: Record, id_heading: str, contents: Mapping[str, bytes], wheel: bytes, progress: Progress
) -> str:
    """The page, given what each id may download, and the course's copy of mahaedu."""
    salt = record.derive("salt")[:32]
    data = {
        "salt": salt,
        "iterations": ITERATIONS,
        "entries": _seal(contents, salt, progress),
        "wheelName": WHEEL_NAME,
        "wheel": _encoded(wheel),
    }
    return render("bundle.html", title=record.title, id_heading=id_heading, data=data)


def _seal(contents: Mapping[str, bytes], salt: str, progress: Progress) -> dict[str, str]:
    """Each id's content, compressed and encrypted, under a label that does not show the id."""

    def sealed(student_id: str) -> tuple[str, str]:
        stretched = hashlib.pbkdf2_hmac(
            "sha512", id_key(student_id).encode(), salt.encode(), ITERATIONS
        )
        key, label = stretched[:32], stretched[32:48]
        content = zlib.compress(contents[student_id])
        # Taken from the content, the nonce repeats only when the message does.
        nonce = hashlib.blake2b(content, key=key, digest_size=12).digest()
        return label.hex(), _encoded(nonce + AESGCM(key).encrypt(nonce, content, None))

    entries = []
    with ThreadPoolExecutor() as pool:
        for entry in pool.map(sealed, contents):
            entries.append(entry)
            progress("Sealing the class page", len(entries), len(contents))
    return dict(sorted(entries))


def _encoded(content: bytes) -> str:
    return base64.b64encode(content).decode("ascii")
