"""Finds the cases that paths hold."""
