"""Invented cases with answer keys, and the tools that score and time ctt on them."""
