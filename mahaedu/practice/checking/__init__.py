"""Reading an answer, judging it, and saying why it is wrong."""
