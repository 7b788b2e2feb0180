"""Fixtures for the course's tests."""

import pytest

from mahaedu.course.assigning import class_page, release


@pytest.fixture(scope="module")
def no_handouts():
    """Leave out the class page and the wheel, which take most of the time of `assign`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(class_page, "page", lambda *given: class_page.ClassPage(""))
        patch.setattr(release, "build_wheel", bytes)
        yield
