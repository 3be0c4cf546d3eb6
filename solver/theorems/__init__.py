"""Proves statements about every case of a rule file."""
