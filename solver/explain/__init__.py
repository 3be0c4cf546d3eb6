"""Says what forces an outcome, in facts and in the rule file's own words."""
