"""Reads a drafted letter: its parts, its conduct, and what each sentence states."""
