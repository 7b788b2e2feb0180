"""Turn a student's file into something that a marker can read, and that cannot run."""
