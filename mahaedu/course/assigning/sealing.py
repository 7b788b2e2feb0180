"""Encrypt each student's questions, so that a class page lists nobody.

Stretching an id with PBKDF2 gives both the label under which its questions are filed and the
AES-GCM key that opens them. The salt is the assignment's *link key*. A page on a public site lacks
it, and gets it from the end of the link, so a stranger cannot try out ids. The browser's side is
``templates/class/opening.js``.
"""

import base64
import hashlib
import json
import zlib
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from mahaedu._tools.progress import Progress
from mahaedu.course.lms.names import id_key
from mahaedu.course.record import Record

ITERATIONS = 50_000


def link_key(record: Record) -> str:
    """What follows the ``#`` in the link. It is the same for as long as the assignment lasts."""
    return record.derive("salt")[:32]


def key_hash(record: Record) -> str:
    """A public code for the assignment, by which its page knows that a link has the right key."""
    return hashlib.sha256(link_key(record).encode()).hexdigest()


def piece_key(record: Record, label: str) -> tuple[str, str]:
    """The public name of a shared piece, and the key that only the students who need it get."""
    return record.derive("piece name", label)[:32], record.derive("piece key", label)


def seal_pieces(record: Record, pieces: Mapping[str, str]) -> dict[str, str]:
    """Each piece, encrypted and in base64, under its public name."""
    sealed = {}
    for label, piece in pieces.items():
        name, key = piece_key(record, label)
        sealed[name] = _encrypted(zlib.compress(json.dumps(piece).encode()), bytes.fromhex(key))
    return dict(sorted(sealed.items()))


def seal(contents: Mapping[str, bytes], salt: str, progress: Progress) -> dict[str, str]:
    """Each id's content, encrypted and in base64, under a label that does not show the id."""

    def sealed(student_id: str) -> tuple[str, str]:
        stretched = hashlib.pbkdf2_hmac(
            "sha512", id_key(student_id).encode(), salt.encode(), ITERATIONS
        )
        key, label = stretched[:32], stretched[32:48]
        return label.hex(), _encrypted(contents[student_id], key)

    entries = []
    with ThreadPoolExecutor() as pool:
        for entry in pool.map(sealed, contents):
            entries.append(entry)
            progress("Encrypting the questions", len(entries), len(contents))
    return dict(sorted(entries))


def _encrypted(content: bytes, key: bytes) -> str:
    # Taken from the content, the nonce repeats only when the message does.
    nonce = hashlib.blake2b(content, key=key, digest_size=12).digest()
    return base64.b64encode(nonce + AESGCM(key).encrypt(nonce, content, None)).decode("ascii")
