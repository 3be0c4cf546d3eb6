"""Checks a register of past decisions, and reports on it."""
