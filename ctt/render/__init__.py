"""Writes results for a terminal, a page or a spreadsheet."""
