"""Decides and proves under a rule file that declares its own records."""
