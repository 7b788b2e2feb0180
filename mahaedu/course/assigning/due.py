"""An assignment's due date. It is stored as text, such as ``2027-02-05T17:00:00``."""

from datetime import date, datetime, time

_END_OF_DAY = time(23, 59)


def read_due(value: object, where: str) -> str:
    """A date, a date and time, or the text of either. A day alone means 23:59 on that day.

    >>> read_due("2027-02-05", ""), read_due("2027-02-05 17:00-05:00", "")
    ('2027-02-05T23:59:00', '2027-02-05T17:00:00-05:00')
    """
    text = str(value).strip()
    try:
        if len(text) <= len("2027-02-05"):
            return datetime.combine(date.fromisoformat(text), _END_OF_DAY).isoformat()
        return datetime.fromisoformat(text).isoformat(timespec="seconds")
    except ValueError:
        raise ValueError(
            f"{where} must be a date with the year first, such as 2027-02-05, or a date and a "
            f"time, such as 2027-02-05 17:00:00. It is {text!r:.60}."
        ) from None


def in_words(due: str) -> str:
    """The date as students read it. The month is named, since 5/2 is two different days.

    >>> in_words("2027-02-05T17:00:00-05:00")
    'Friday 5 February 2027 at 17:00 (UTC-05:00)'
    """
    when = datetime.fromisoformat(due)
    zone = f" ({when.tzname()})" if when.tzinfo else ""
    return f"{when:%A} {when.day} {when:%B %Y at %H:%M}{zone}"
