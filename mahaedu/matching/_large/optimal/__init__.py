"""Optimal pair and full matching that look at only some of the pairs."""
