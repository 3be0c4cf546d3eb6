"""The rule language: its syntax tree and type checker."""
