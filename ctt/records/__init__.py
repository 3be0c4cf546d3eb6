"""Decides, explains and verifies deductions under a rule file that declares its own records."""
