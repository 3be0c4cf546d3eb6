"""Asks a language model for suggestions."""
