"""Results in the formats of editors, asset managers and evaluation tools."""
