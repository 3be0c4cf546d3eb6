"""Times ctt beside its peers. docs/speed.md gives the method and the figures."""
