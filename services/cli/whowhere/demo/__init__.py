"""Composes programmes from freely licensed parts, for the demo, the tests and the benchmarks."""
