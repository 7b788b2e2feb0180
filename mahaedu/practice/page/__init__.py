"""Exercises as they are shown and answered in a web page."""

from .functions import in_page as in_page
