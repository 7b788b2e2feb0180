"""Greedy matching that keeps track of each unit's nearest free partner."""
