"""Keeps what people have answered and approved."""
