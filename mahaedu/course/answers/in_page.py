"""What the class page's Run button calls, inside the page's own Python."""

from mahaedu.inpage.session import watched

from .results import Cases, saved_function, summary


def save_function(source: str, name: str, cases: Cases) -> dict[str, object]:
    """The function's ``saved`` results, and a ``summary`` of them for the student."""
    saved = saved_function(watched(source, name), source, cases)
    return {"saved": saved, "summary": summary(saved["results"])}
