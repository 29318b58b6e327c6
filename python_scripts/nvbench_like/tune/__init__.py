"""Finds the fastest configuration: in a finished sweep, in a recording, or by measuring."""
