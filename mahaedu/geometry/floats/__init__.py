"""The engine that computes in floating point."""
