"""Reads the tables of records that a rule file declares."""
