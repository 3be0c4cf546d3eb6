"""Drafts letters, and checks other people's."""
