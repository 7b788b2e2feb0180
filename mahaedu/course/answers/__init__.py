"""The files in which students answer, and how they are read."""
