"""The matching algorithms as the chapters teach them, one to a file."""
