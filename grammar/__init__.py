"""Turns text into typed facts and rule files into syntax trees. No Lark object leaves this package."""
