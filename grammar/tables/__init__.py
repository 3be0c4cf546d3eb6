"""Reads cases, and registers of past decisions, from workbooks and CSV files."""
