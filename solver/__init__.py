"""Turns rules and facts into decisions, proofs and questions. No Z3 object leaves this package."""
