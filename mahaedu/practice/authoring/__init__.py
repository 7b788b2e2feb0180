"""Defining an exercise and drawing its numbers."""
