"""From what was handed in to grades and feedback."""
