"""Decides one case, and proves its obligations."""
