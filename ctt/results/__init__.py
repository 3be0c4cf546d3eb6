"""Decisions, verdicts and explanations, as users receive them."""
