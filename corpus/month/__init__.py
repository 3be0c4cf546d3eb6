"""An exam on the RETAIL terms: a quarter of deductions, with a rulebook that shares no code with ctt."""
