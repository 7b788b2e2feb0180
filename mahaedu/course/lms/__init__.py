"""The files of course systems (learning management systems).

Each system is one module with a subclass of ``System``. The rest of the course tools use only the
names below: read the class, tell who sent each file, and make the files that go back.
"""

from .names import Student, column, id_key
from .origins import REPLACED, Origin, Sent, sender_of, who_sent
from .roster import MAX_STUDENTS, read_export, read_roster
from .system import Graded, Roster, Sender
from .uploads import UPLOAD_NAMES, Uploads, align, late_numbers, to_upload

__all__ = [
    "MAX_STUDENTS",
    "REPLACED",
    "UPLOAD_NAMES",
    "Graded",
    "Origin",
    "Roster",
    "Sender",
    "Sent",
    "Student",
    "Uploads",
    "align",
    "column",
    "id_key",
    "late_numbers",
    "read_export",
    "read_roster",
    "sender_of",
    "to_upload",
    "who_sent",
]
