"""Finds the commits that made states slower."""
