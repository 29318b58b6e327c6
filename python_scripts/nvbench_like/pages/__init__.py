"""HTML pages and chart images of runs, comparisons and histories.

Python decides what is shown and formats every number; the scripts in `assets/` only lay it out.
"""
