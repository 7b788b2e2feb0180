"""Searches for the nearest neighbours, on which all the other large-problem code relies."""
