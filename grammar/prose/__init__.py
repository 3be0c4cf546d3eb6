"""Reads the free text of a record: lexicon, phrases, and one reader for each kind of record."""
