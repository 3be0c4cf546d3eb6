"""Turns a rule file into logical terms."""
