"""Exercises as they are shown and answered in a web page."""
