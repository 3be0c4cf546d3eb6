"""Reads and writes the text of a case file."""
