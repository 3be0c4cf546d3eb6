"""Decides many cases with Python that is compiled from the terms."""
